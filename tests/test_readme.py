import re

import pandas as pd

from pu_lib._common import CHECKOUT


def test_the_short_claims_table_has_the_computed_verdicts():
    readme = (CHECKOUT / "README.md").read_text("utf-8")
    short = re.findall(r"^\| ([12]) \| (.+?) \| (.+?) \|", readme, flags=re.MULTILINE)
    claims = pd.read_csv(CHECKOUT / "figures" / "tables" / "claims.csv", dtype=str)
    assert short and set(short) <= set(claims[["paper", "claim", "verdict"]].itertuples(index=False))
    assert f"has all {len(claims)}," in readme
