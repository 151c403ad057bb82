"""From one column of an item table to 0/1 features."""

import re

import numpy as np
import pandas as pd

from pu_lib.datasets.tables.column_names import called, names_an_id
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
)
RECORD = r"""\[?\s*\{\s*["'][^"']*["']\s*:"""  # as in [{"id": 18, "name": "Drama"}]
RECORD_NAME = re.compile(r"""["']name["']\s*:\s*(["'])(.*?)\1\s*[,}]""")


class NoFeature(Exception):
    """Why a column gives none."""


def indicators(labels: pd.Series, name: str) -> pd.DataFrame:
    """A column for each label, and a row for each item, which may have several."""
    (rows, items), (columns, names) = pd.factorize(labels.index), pd.factorize(labels, sort=True)
    flags = np.zeros((len(items), len(names)))
    flags[rows, columns] = 1
    return pd.DataFrame(flags, items, [f"{name}: {label}" for label in names])


def binned(numbers: pd.Series) -> pd.Series:
    if numbers.is_unique and len(numbers) > 2 and (numbers.diff().iloc[1:] == 1).all():
        raise NoFeature("row numbers")
    if numbers.nunique() <= N_BINS:
        return numbers.map("{:g}".format)
    bins = numbers.groupby(np.ceil(numbers.rank() / len(numbers) * N_BINS).to_numpy())
    return bins.transform("min").map("{:g} to ".format) + bins.transform("max").map("{:g}".format)


def categories(values: pd.Series, name: str) -> pd.Series:
    """Split ``Comedy|Romance``, ``Comedy, Romance`` or ``['Comedy', 'Romance']``, and keep what recurs."""
    if values.str.match(RECORD).any():
        values = values.map(lambda text: "|".join(name for _, name in RECORD_NAME.findall(text)))
        if not values.any():
            raise NoFeature("records with no name")
    mark = next((mark for mark in "|;," if values.str.contains(mark, regex=False).any()), None)
    mark = " " if name.endswith(":token_seq") else mark
    labels = values.str.split(mark, regex=False).explode().str.strip(" []{}'\"") if mark else values
    labels = labels[~labels.str.lower().isin(MISSING)]
    labels = labels.groupby(labels.str.casefold().to_numpy()).transform("first")
    counts = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    is_list = mark == "|" and values.str.contains("|", regex=False).mean() >= 0.1
    if not (is_list or called([name], NAMES_OF_CATEGORIES)):
        if labels.str.count(" ").median() >= MAX_WORDS or 2 * counts[counts > 1].sum() < len(labels):
            raise NoFeature("free text")
        if len(counts) > MAX_CATEGORIES:
            raise NoFeature(f"over {MAX_CATEGORIES} categories")
    return labels[labels.isin(counts.index[:MAX_CATEGORIES])]


def sums_up_ratings(column: pd.Series, name: str) -> bool:
    """Whether it holds numbers under a name such as ``avgRating``. They would give the hidden likes away."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    is_named = any(re.fullmatch(f"(avg|mean|num|n)?({WORDS_OF_RATINGS})s?(count)?", word) for word in words)
    return (is_named or words == ["count"]) and column[column != ""].str.match(r"[-.]?\d").mean() > 0.5


def features_of(column: pd.Series, name: str) -> pd.DataFrame:
    """``column`` holds text, by item id. An item with no value gets zeros."""
    values = column[~column.str.lower().isin(MISSING)]
    if values.empty:
        raise NoFeature("empty")
    if names_an_id(name):
        raise NoFeature("ids")
    if called([name], NAMES_OF_PROSE):
        raise NoFeature("free text")
    if values.str.contains(r"://|^www\.").mean() > 0.5:
        raise NoFeature("URLs")
    amounts = values.str.normalize("NFKC").str.strip("$€£¥% ")
    if values.str.lower().isin(list(YES_AND_NO)).all():
        features = values.str.lower().map(YES_AND_NO).to_frame(name)
    elif (are_numbers := amounts.map(is_number)).mean() >= 0.9:
        texts = amounts[are_numbers].astype("category")
        try:
            numbers = parse_numbers(texts)
        except TableError:
            raise NoFeature("numbers such as 1,200, with an unclear decimal mark") from None
        features = indicators(binned(pd.Series(numbers, texts.index)), name)
    else:
        features = indicators(categories(values, name), name)
    features = features.reindex(column.index, fill_value=0.0)
    if len(column) > 1 and (features.nunique() <= 1).all():
        raise NoFeature("the same for all")
    return features
