"""Rows that hold no data, such as totals and repeated headers. None is left out without being counted."""

import re

import numpy as np
import pandas as pd

from pu_lib._common import Array, warn
from pu_lib.datasets.tables.errors import TableError, counted
from pu_lib.datasets.tables.layout import is_unnamed
from pu_lib.datasets.tables.values import matches, tidy

TOTAL = re.compile(
    r"(?i)((grand |sub-? ?)?total[es]?|sum|average|mean|summe|gesamt|totaal|итого|合计|合計):?"
)


def repeated_headers(table: pd.DataFrame) -> Array:
    """Tell which rows say the header again, as where two files were joined."""
    is_header = np.ones(len(table), dtype=bool)
    for name in table:
        spellings = [""] if is_unnamed(name) else [tidy(name), f'"{tidy(name)}"']
        is_header &= table[name].isin(spellings).to_numpy()
        if not is_header.any():
            break
    return is_header


def totals(table: pd.DataFrame, has_no_id: Array, is_header: Array) -> Array:
    """Tell which rows sum up the whole table.

    A band may be called Total, so the word is not enough. The row must lack an id, or stand alone at the end.
    """
    first_column = table.iloc[:, 0]
    says_total = matches(first_column, TOTAL)
    if not says_total.any():
        return says_total
    is_no_data = says_total | is_header | has_no_id
    no_data_follows = np.append(is_no_data[1:], True)
    changes = np.diff(first_column.cat.codes, prepend=-1, append=-1) != 0
    differs_from_both_neighbours = changes[:-1] & changes[1:]
    return says_total & (has_no_id | (no_data_follows & differs_from_both_neighbours))


def subtotals(labels: pd.Series, groups: pd.Series) -> Array:
    """Tell which rows sum up one group, as ``ann,Total,12`` does where the groups are users.

    Every group of several rows must have such a row, and no group may have it alone. No band is that popular.
    """
    says_total = matches(labels, TOTAL)
    if not says_total.any():
        return says_total
    is_plain = ~says_total & ~matches(groups, TOTAL)
    n_plain_rows = groups[is_plain].value_counts(sort=False)
    has_total = groups[says_total & ~matches(groups, TOTAL)].value_counts(sort=False) > 0
    are_subtotals = (
        has_total.sum() > 1 and has_total[n_plain_rows > 1].all() and n_plain_rows[has_total].all()
    )
    return says_total & bool(are_subtotals)


def rows_of_no_data(table: pd.DataFrame, has_no_id: Array) -> dict[str, Array]:
    """Tell which rows hold no data, under the words by which a warning counts each kind."""
    is_header = repeated_headers(table)
    return {
        "a repeated header": is_header,
        "a total": totals(table, has_no_id, is_header),
        "no id": has_no_id,
    }


def only_rows(table: pd.DataFrame, is_kept: Array) -> pd.DataFrame:
    """Keep these rows, and forget the texts that only the others had."""
    if is_kept.all():
        return table
    return table[is_kept].apply(lambda column: column.cat.remove_unused_categories())


def leave_out(table: pd.DataFrame, kinds: dict[str, Array], file_name: str) -> pd.DataFrame:
    """Drop the rows of each kind. A warning counts each row that goes, under the first kind that it is."""
    is_kept = np.ones(len(table), dtype=bool)
    counts = []
    for kind, is_kind in kinds.items():
        lines = table.index[is_kind & is_kept]
        if len(lines):
            where = f"line {lines[0]}" if len(lines) == 1 else f"line {lines[0]} and on"
            counts.append(f"{counted(len(lines), 'row')} with {kind} ({where})")
            is_kept &= ~is_kind
    if not is_kept.any():
        raise TableError(f"nothing is left after {', '.join(counts)}.")
    if counts:
        warn(f"{file_name}: left out {', '.join(counts)}.")
    return only_rows(table, is_kept)
