"""From one column of an item table to 0/1 features."""

import re

import numpy as np
import pandas as pd

from pu_lib.datasets.tables.column_names import has_word, is_named, names_an_id, words_of
from pu_lib.datasets.tables.errors import TableError
from pu_lib.datasets.tables.values import is_number, parse_numbers

MAX_CATEGORIES = 200  # ten times MovieLens's genres; each is a dense column
MAX_WORDS = 4  # in a typical category, as in "Sci-Fi and Fantasy"; longer is prose
N_BINS = 5  # a number becomes flags for its fifths, so that its size cannot swamp the other flags
MISSING = {"", "-", "?", "\\n", "n/a", "na", "nan", "none", "null", "unknown", "(no genres listed)"}
YES_AND_NO = {"1": 1.0, "1.0": 1.0, "true": 1.0, "yes": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0, "no": 0.0}
NAMES_OF_CATEGORIES = ".*(genres?|tags?|categor(y|ies)|keywords?)|class"
NAMES_OF_PROSE = ".*(description|overview|plot|summary|synopsis|comments?|notes?|review|text)"
WORDS_OF_RATINGS = (
    "rating|rated|score|star|vote|review|like|play|listener|view|popularity|rank|average|avg|mean"
    "|click|download|purchase|bought|sold|sales|orders|loans|borrowed|watched|fans|favou?rites"
)
RECORD = r"""\[?\s*\{\s*["'][^"']*["']\s*:"""  # as in [{"id": 18, "name": "Drama"}]
RECORD_NAME = re.compile(r"""["']name["']\s*:\s*(["'])(.*?)\1\s*[,}]""")
LIST_OF_NUMBERS = r"[\[{]?\d+(, ?\d+)*[\]}]?"
COMMA_OUTSIDE_A_NUMBER = r"(?<!\d),|,(?!\d)"


class NoFeature(Exception):
    """Says why a column gives no feature."""


def indicators(labels: pd.Series, name: str) -> pd.DataFrame:
    """Make a 0/1 column for each label. ``labels`` is indexed by item, and an item may have several."""
    rows, items = pd.factorize(labels.index)
    columns, distinct_labels = pd.factorize(labels, sort=True)
    flags = np.zeros((len(items), len(distinct_labels)))
    flags[rows, columns] = 1
    return pd.DataFrame(flags, items, [f"{name}: {label}" for label in distinct_labels])


def binned(numbers: pd.Series) -> pd.Series:
    """Label each number with the range of its fifth, or with itself if there are five or fewer."""
    steps = numbers.diff().iloc[1:]
    if len(numbers) > 2 and (steps == 1).all():
        raise NoFeature("row numbers")
    if numbers.nunique() <= N_BINS:
        return numbers.map("{:g}".format)
    fifth = np.ceil(numbers.rank() / len(numbers) * N_BINS).to_numpy()
    lowest = numbers.groupby(fifth).transform("min").map("{:g}".format)
    highest = numbers.groupby(fifth).transform("max").map("{:g}".format)
    return lowest + " to " + highest


def names_in_records(values: pd.Series) -> pd.Series:
    """Turn ``[{"id": 18, "name": "Drama"}, ...]`` into ``Drama|...``."""
    names = values.map(lambda text: "|".join(name for _, name in RECORD_NAME.findall(text)))
    if not names.any():
        raise NoFeature("records with no name")
    return names


def list_separator(values: pd.Series, name: str) -> str | None:
    """Give the pattern that parts the labels within a cell, or None if the cells hold no lists."""
    if name.endswith(":token_seq"):
        return " "
    for separator in "|;":
        if values.str.contains(separator, regex=False).any():
            return re.escape(separator)
    with_commas = values[values.str.contains(",", regex=False)]
    if with_commas.empty:
        return None
    # The commas of "3,17,40" part labels, and those of "1,000 - 5,000" do not.
    return "," if with_commas.str.fullmatch(LIST_OF_NUMBERS).all() else COMMA_OUTSIDE_A_NUMBER


def categories(values: pd.Series, name: str) -> pd.Series:
    """Split ``Comedy|Romance``, ``Comedy, Romance`` or ``['Comedy', 'Romance']``, and keep the commonest labels."""
    if values.str.match(RECORD).any():
        values = names_in_records(values)
    labels = values
    if separator := list_separator(values, name):
        labels = values.map(lambda text: re.split(separator, text)).explode().str.strip(" []{}'\"")
    labels = labels[~labels.str.lower().isin(MISSING)]
    # "comedy", "Comedy" and "Comedy." are one label, in its first spelling.
    plain_labels = labels.str.normalize("NFKC").str.casefold().str.rstrip(".")
    labels = labels.groupby(plain_labels.to_numpy()).transform("first")
    counts = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")

    is_list = values.str.contains("|", regex=False).mean() >= 0.1
    if not (is_list or is_named(name, NAMES_OF_CATEGORIES)):
        are_long = labels.str.count(" ").median() >= MAX_WORDS
        mostly_occur_once = 2 * counts[counts > 1].sum() < len(labels)
        if are_long or mostly_occur_once:
            raise NoFeature("free text")
        if len(counts) > MAX_CATEGORIES:
            raise NoFeature(f"over {MAX_CATEGORIES} categories")
    return labels[labels.isin(counts.index[:MAX_CATEGORIES])]


def sums_up_ratings(column: pd.Series, name: str) -> bool:
    """Tell whether a column holds numbers under a name such as ``avgRating``. They give the hidden likes away."""
    has_such_a_name = has_word(name, f"(avg|mean|num|n)?({WORDS_OF_RATINGS})s?(count)?") or words_of(
        name
    ) == ["count"]
    share_of_numbers = column[column != ""].str.match(r"[-.]?\d").mean()
    return has_such_a_name and share_of_numbers > 0.5


def check_may_give_features(values: pd.Series, name: str) -> None:
    """Refuse a column that is empty, or that holds ids, prose or links."""
    if values.empty:
        raise NoFeature("empty")
    if names_an_id(name):
        raise NoFeature("ids")
    if is_named(name, NAMES_OF_PROSE):
        raise NoFeature("free text")
    if values.str.contains(r"://|^www\.").mean() > 0.5:
        raise NoFeature("URLs")


def as_amounts(texts: pd.Series) -> pd.Series:
    """Read a column of numbers."""
    try:
        return pd.Series(parse_numbers(texts.astype("category")), texts.index)
    except TableError:
        raise NoFeature("numbers such as 1,200, with an unclear decimal sign") from None


def features_of(column: pd.Series, name: str) -> pd.DataFrame:
    """Turn a column of text, indexed by item id, into 0/1 features. An item with no value gets zeros."""
    values = column[~column.str.lower().isin(MISSING)]
    check_may_give_features(values, name)
    amounts = values.str.normalize("NFKC").str.strip("$€£¥% ")
    is_amount = amounts.map(is_number)

    if values.str.lower().isin(list(YES_AND_NO)).all():
        features = values.str.lower().map(YES_AND_NO).to_frame(name)
    elif is_amount.mean() >= 0.9:
        features = indicators(binned(as_amounts(amounts[is_amount])), name)
    else:
        features = indicators(categories(values, name), name)

    features = features.reindex(column.index, fill_value=0.0)
    if len(column) > 1 and (features.nunique() <= 1).all():
        raise NoFeature("the same for all")
    return features
