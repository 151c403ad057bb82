"""Finding the separator and the header of a table of likes."""

import re
from collections.abc import Mapping

from pu_lib.datasets.tables.column_names import (
    TIME_NAMES,
    Choice,
    chosen_columns,
    id_columns_by_name,
    is_named,
    simplify,
)
from pu_lib.datasets.tables.errors import TableError, shortened
from pu_lib.datasets.tables.layout import Layout, likeliest_header, without_header
from pu_lib.datasets.tables.rating_column import TELLING_NAMES

Choices = Mapping[str, Choice]  # the column that the user gave for each part, such as "item", or None
GRID_CELL = re.compile(r"(?i)|\d\d?([.,]\d)?|x|yes|no")
NO_HEADER = "header=False (--no-header)"


def id_columns(role: str, names: list[str], choice: Choice) -> list[str]:
    """Give the columns that the user chose for the users or the items, or else those with such a name."""
    return id_columns_by_name(role, names) if choice is None else chosen_columns(names, choice)


def layout_with_header(layouts: list[Layout], choices: Choices) -> Layout:
    """Take as the header the row that best names a user and an item column."""

    def merit(row: list[str]) -> float:
        total = 0.0
        for role in "user", "item":
            found = id_columns(role, row, choices.get(role))
            if found:
                # A plural counts for less, since a summary above the table may say "Users" and "Items".
                total += 0.9 if simplify(found[0]).endswith("s") else 1
        return total

    layout = likeliest_header(layouts, merit)
    if choices.get("item") is None and not id_columns_by_name("item", layout.names):
        check_not_a_grid(layout)
    return layout


def layout_without_header(layouts: list[Layout], choices: Choices) -> Layout:
    """Find the separator of a table whose columns are given by number. A header is not read as data."""
    numbers = {role: str(choice) for role, choice in choices.items() if choice is not None}
    for role, number in numbers.items():
        if not number.isdecimal() or int(number) < 1:
            cause = f"without a header, the {role} column needs a number from 1."
            raise TableError(cause, keyword=f"{role}_column")
    positions = [int(number) - 1 for number in numbers.values()]
    layout = without_header(layouts, max(positions) + 1)

    first_row, *other_rows = layout.sample.values()
    later_cells = ["".join(row[position : position + 1]) for row in other_rows for position in positions]
    stands_out = (
        len(other_rows) > 1 and all(map(has_digit, later_cells)) and not has_digit("".join(first_row))
    )
    names_both = id_columns_by_name("user", first_row) and id_columns_by_name("item", first_row)
    if stands_out or names_both:
        cure = f"Leave out {NO_HEADER}, or if it is data, move it down."
        raise TableError(f"{shortened(first_row)} looks like a header. {cure}", min(layout.sample))
    return layout


def has_digit(text: str) -> bool:
    return bool(re.search(r"\d", text))


def check_not_a_grid(layout: Layout) -> None:
    """Refuse a survey's grid, which has a row for each person and a column for each item."""
    names = layout.names
    users = id_columns_by_name("user", names)
    not_items = [
        position
        for position, name in enumerate(names)
        if position == 0
        or name in users
        or is_named(name, TIME_NAMES, *TELLING_NAMES)
        or not all(map(GRID_CELL.fullmatch, layout.first_cells(name)))
    ]
    n_items = len(names) - len(not_items)
    has_rows = max(layout.sample) > layout.header_line
    if has_rows and not names[0].isdecimal() and n_items >= max(3, len(not_items)):
        user_position = names.index(users[0]) if users else not_items[-1]
        raise TableError(
            "it looks like a grid, with a column for each item. A table of likes has a row for each user and "
            f"item. Reshape it with pandas: {reshaping_line(layout, user_position, not_items)}"
        )


def reshaping_line(layout: Layout, user_position: int, not_items: list[int]) -> str:
    """Write the line of pandas that turns a grid into a table of likes."""
    source = layout.source
    if source.sheet:
        opening = f"pd.read_excel({str(source.path)!r}, {source.sheet!r}"
    else:
        opening = f"pd.read_csv({str(source.path)!r}, sep={source.separator!r}"
    return (
        f"{opening}, dtype=str, skiprows={layout.header_line - 1})"
        f".pipe(lambda grid: grid.set_index(grid.iloc[:, {user_position}].rename('user'))"
        f".drop(columns=grid.columns[{not_items}]))"
        ".rename_axis(columns='item').stack().dropna().rename('rating').to_csv('table.csv')"
    )
