import re

import matplotlib.pyplot as plt
import pytest

from pu_lib._common import CHECKOUT


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_recipe_reaches_tables_and_plots_with_public_names_alone():
    cells = re.findall(
        r"```python\n(.*?)```", (CHECKOUT / "docs" / "extending.md").read_text("utf-8"), re.DOTALL
    )
    assert "pu_study" not in "".join(cells) and "pu_lib." not in "".join(cells)
    names = {}
    exec(cells[0] + cells[1], names)
    for cell in cells[2:]:
        plt.close("all")
        exec(cell, names)
        assert plt.gca().has_data()
    plt.close("all")
    ndcg = names["by_group"].pivot(index="group", columns="method", values="ndcg10")
    assert len(ndcg) == 2 and (ndcg["mine"] > ndcg["popularity"]).all()
    assert names["table"]["users"].tolist() == [90] * 3
    assert (names["newcomers_list"]["item"] % 3 == 0).all()
    assert names["held_out"].set_index("method")["gap_low"]["mine"] > 0
    assert names["scores"].groupby("method")["precision"].mean()["mine"] > 0.2
    assert names["by_rarity"].set_index(["item_group", "method"])["gap_low"]["rare", "features"] > 0
