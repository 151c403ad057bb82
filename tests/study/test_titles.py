import pandas as pd
import pytest

from pu_study.titles import matching_titles

TITLES = pd.Series(
    [
        "Napoleon Dynamite (2004)", "Aliens (1986)", "Alien (1979)", "Matrix Reloaded, The (2003)",
        "Matrix, The (1999)", "Léon: The Professional (1994)", "WALL·E (2008)", "Spider-Man (2002)",
        "Misérables, Les (1998)", "!!!", "Кино", "Tokyo Godfathers (2003)", "Godfather, The (1972)",
        "Godfather: Part III, The (1990)", "Godfather: Part II, The (1974)", "Star Trek (2009)",
        "Star Trek II: The Wrath of Khan (1982)", "Toy Story (1995)", "Toy Story 2 (1999)", "Ocean's Eleven (2001)",
    ]
)  # fmt: skip


@pytest.mark.parametrize(
    ("query", "best"),
    {
        "leon": 5, "wall-e": 6, "walle": 6, "spiderman": 7, "les miserables": 8, "alien": 2, "the matrix": 4,
        "matrix": 4, "Matrix, The (1999)": 4, "dynamite nap": 0, "spidermen": 7, "!!!": 9, "кино": 10, "": 0,
        "godfather": 12, "godfather 2": 14, "godfather ii": 14, "the godfather part 3": 13, "star trek 2": 16,
        "star trek 2009": 15, "toy story ii": 18, "toy story two": 18, "oceans 11": 19,
    }.items(),
)  # fmt: skip
def test_the_title_that_is_meant_comes_first(query, best):
    assert matching_titles(query, TITLES, 1).tolist() == [best]


def test_nonsense_matches_nothing():
    assert matching_titles("xqzw", TITLES, 5).empty
