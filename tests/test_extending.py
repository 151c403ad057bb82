import re

import matplotlib.pyplot as plt

from pu_lib._common import CHECKOUT


def test_the_recipe_reaches_tables_and_plots_with_public_names_alone():
    cells = re.findall(
        r"```python\n(.*?)```", (CHECKOUT / "docs" / "extending.md").read_text("utf-8"), re.DOTALL
    )
    assert "pu_study" not in "".join(cells) and "pu_lib." not in "".join(cells)
    names = {}
    exec(cells[0], names)
    for cell in cells[1:]:
        plt.close("all")
        exec(cell, names)
        assert plt.gca().has_data()
    plt.close("all")
    assert names["scores"].groupby("method")["precision"].mean()["mine"] > 0.2
    assert names["table"].set_index("method")["gap_low"]["mine"] > 0
