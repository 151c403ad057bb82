"""Fill the pages of findings and of benchmarks with the committed results."""

import json
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from pu_study.intervals import judge_gap

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def rows(name: str, /, **where: Any) -> list[dict[str, Any]]:
    """Return the rows of a saved table or results file whose columns have the given values."""
    (path,) = [*ROOT.glob(f"figures/tables/{name}.csv"), *ROOT.glob(f"data/results/{name}.csv")]
    table = pd.read_csv(path)
    for column, value in where.items():
        table = table[table[column] == value]
    return table.to_dict("records")


def row(name: str, /, **where: Any) -> dict[str, Any]:
    """Return the one row that matches. It is an error if there are more, or none."""
    (only,) = rows(name, **where)
    return only


def gap(record: dict[str, Any], column: str, sign: int = 1) -> str:
    """Write a difference with the half-width of its interval, as in "+0.012 ± 0.004"."""
    half_width = (record[f"{column}_high"] - record[f"{column}_low"]) / 2
    difference = round(sign * record[column], 3) + 0  # adding 0 turns -0.0 into 0.0
    return f"{difference:+.3f} ± {half_width:.3f}".replace("-", "−")


def als_weight(dataset: str, scaled: bool) -> dict[str, Any]:
    """Return ALS's mean score at a weight of 1 and at its tuned weight, and the verdict on the gap."""
    scores = pd.DataFrame(rows("tuned_als_weight_users", dataset=dataset, scaled=scaled))
    by_user = scores.pivot(index="user", columns="method", values="ndcg10")
    plain, tuned = by_user["als_weight_1"], by_user["als_tuned_weight"]
    return {"plain": plain.mean(), "tuned": tuned.mean(), **judge_gap(tuned, plain)}


def pages() -> dict[Path, str]:
    """Return the path and the text of each generated page."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals.update(rows=rows, row=row, gap=gap, als_weight=als_weight)
    templates.filters.update(f=lambda number, digits=3: f"{number:,.{digits}f}", json=json.loads)
    return {
        ROOT / "docs" / f"{name}.md": templates.get_template(f"{name}.md.jinja").render()
        for name in ("findings", "benchmarks")
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
