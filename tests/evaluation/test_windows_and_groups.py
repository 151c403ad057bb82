from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pu_lib import (
    EASE,
    Interactions,
    Popularity,
    Tuned,
    compare,
    evaluate,
    hold_out,
    ndcg_at,
    repeated_hold_out,
    scores_by_user,
    summarise,
)
from pu_study.simulated import simulated_movielens, taste_groups

DATA = taste_groups(60, 300, 3, 1.0, (4, 30), seed=0)
ROWS = simulated_movielens(40, 120).ratings
ROWS = ROWS.assign(day=ROWS["user"] + np.random.default_rng(0).integers(15, size=len(ROWS)))
ROWS = ROWS[ROWS.groupby("user")["rating"].transform("max") >= 3.5]


def dated(rows=ROWS):
    return Interactions.from_frame(rows, rating="rating", min_rating=3.5, time="day")


def pairs(matrix, data):
    return set(zip(data.users[matrix.nonzero()[0]], data.items[matrix.nonzero()[1]], strict=True))


@pytest.mark.parametrize("n_windows", [1, 3])
@pytest.mark.parametrize("as_dates", [False, True])
def test_the_cut_by_date_is_the_plain_one(n_windows, as_dates):
    rows = ROWS.assign(day=pd.to_datetime(ROWS["day"], unit="D", utc=True)) if as_dates else ROWS
    splits = repeated_hold_out(dated(rows), n_windows, by="date", share=0.3)
    days = sorted(ROWS["day"])
    starts = [days[-int(0.3 * left / n_windows * len(days) + 1e-9)] for left in range(n_windows, 0, -1)]
    likes = ROWS[ROWS["rating"] >= 3.5]
    for split, start, end in zip(splits, starts, [*starts[1:], np.inf], strict=True):
        past, future = likes[likes["day"] < start], likes[likes["day"].between(start, end, "left")]
        returning = future[future["user"].isin(past["user"])]
        rankable = returning[returning["item"].isin(past["item"])]
        assert pairs(split.train.matrix, split.train) == set(zip(past["user"], past["item"], strict=True))
        assert pairs(split.hidden, split.train) == set(zip(rankable["user"], rankable["item"], strict=True))
        assert set(split.train.users) == set(past["user"])
        assert len(split.train.log) == (ROWS["day"] < start).sum()
        assert split.dropped == len(returning) - len(rankable)
        assert split.dropped_users == future["user"].nunique() - returning["user"].nunique()
    assert sum(split.dropped_users for split in splits) > 0
    assert repr(hold_out(dated(rows), by="date", share=0.3 / n_windows)) == repr(splits[-1])


def plays(rows):
    return Interactions.from_frame(rows, rating="stars", min_rating=3, strength="plays", time="day")


# Every pair comes back several times, with other stars and play counts.
COLUMNS = ["user", "item", "stars", "plays"]
PLAYS = pd.DataFrame(np.random.default_rng(0).integers(1, [21, 41, 6, 99], (900, 4)), columns=COLUMNS)
PLAYS["day"] = np.arange(900)


def assert_knows_only(train, rows):
    plain = plays(rows)
    assert train.users.equals(plain.users) and train.items.equals(plain.items)
    for name in "matrix", "strengths", "dislikes":
        assert (getattr(train, name) != getattr(plain, name)).nnz == 0, name


def test_by_date_training_and_validation_know_only_the_rows_before_their_cut():
    split = hold_out(plays(PLAYS), by="date")
    for each in split, hold_out(split.train, by="date"), *repeated_hold_out(plays(PLAYS), 2, by="date"):
        assert_knows_only(each.train, PLAYS[PLAYS["day"] < each.cut])


def test_by_time_training_knows_only_the_rows_before_each_users_cut():
    likes = PLAYS.assign(stars=5)
    first_days = likes.groupby(["user", "item"])["day"].min()
    cuts = first_days.groupby("user").agg(lambda days: days.nlargest(len(days) // 5).min())
    assert_knows_only(hold_out(plays(likes), by="time").train, likes[likes["day"] < likes["user"].map(cuts)])


@pytest.mark.parametrize("by", ["time", "date"])
def test_a_like_that_follows_a_known_low_rating_is_counted_and_not_tested(by):
    split = hold_out(plays(PLAYS), by=by)
    lists = Popularity().fit(split.train).recommend(n=100)
    tested = pairs(split.hidden, split.train)
    assert tested and tested <= set(zip(lists["user"], lists["item"], strict=True))

    hidden_likes = pairs(plays(PLAYS).matrix, plays(PLAYS)) - pairs(split.train.matrix, split.train)
    barred = hidden_likes & pairs(split.train.dislikes, split.train)
    assert split.dropped_rated == len(barred) > 0
    assert split.hidden.nnz + split.dropped == len(hidden_likes)
    assert f"{len(barred)} of items that the user had rated low" in repr(split)


def test_at_random_a_hidden_pair_leaves_no_row_behind():
    split = hold_out(plays(PLAYS))
    left = set(zip(split.train.log["user"], split.train.log["item"], strict=True))
    assert split.hidden.nnz and left.isdisjoint(pairs(split.hidden, split.train))
    assert_knows_only(split.train, PLAYS.merge(pd.DataFrame(left, columns=["user", "item"])))


def test_a_smaller_catalogue_is_chosen_from_the_training_likes():
    whole = hold_out(DATA)
    split, counts = whole.most_liked(40), pd.Series(whole.train.matrix.sum(axis=0), whole.train.items)
    assert split.train.items.equals(counts.nlargest(40).index)
    assert set(split.train.items) != set(DATA.most_liked(40).items)
    kept = {pair for pair in pairs(whole.hidden, whole.train) if pair[1] in split.train.items}
    assert pairs(split.hidden, split.train) == kept
    assert split.hidden.nnz + split.dropped == whole.hidden.nnz + whole.dropped


def test_one_date_is_refused_by_time_and_by_date():
    for days in 7, ROWS["user"]:
        with pytest.raises(ValueError, match="same time.*random"):
            hold_out(dated(ROWS.assign(day=days)), by="time")
    with pytest.raises(ValueError, match="All rows have the same time, 7"):
        hold_out(dated(ROWS.assign(day=7)), by="date")


def test_a_cut_that_leaves_nobody_says_why():
    with pytest.raises(ValueError, match="no user to test.* are by new users and 0 are of new items"):
        hold_out(dated(ROWS.assign(day=ROWS["user"])), by="date")


def test_random_splits_differ_and_start_with_hold_outs():
    first, second = repeated_hold_out(DATA, 2, random_state=3)
    assert pairs(first.hidden, first.train) == pairs((alone := hold_out(DATA, 3)).hidden, alone.train)
    assert pairs(first.hidden, first.train) != pairs(second.hidden, second.train)
    with pytest.warns(UserWarning, match="same latest rows"):
        repeated_hold_out(dated(), by="time")


@pytest.mark.parametrize("splits", [repeated_hold_out(DATA, 3), repeated_hold_out(dated(), 3, by="date")])
def test_several_splits_are_averaged_for_each_user_and_then_by_group(splits):
    models, scores = {"popularity": Popularity(), "ease": EASE(10)}, {}
    groups = pd.Series(["even", "odd"] * 31)
    table = compare(models, splits, groups=groups).set_index(["group", "method"])
    for name, model in models.items():
        tests = pd.concat(evaluate(model.fit(split.train), split) for split in splits)
        assert tests["user"].value_counts().nunique() > 1
        scores[name] = tests.groupby("user")["ndcg10"].mean()
    for label, own in pd.DataFrame(scores).groupby(groups):
        row = table.loc[label, "ease"]
        assert (row["ndcg10"], row["users"]) == pytest.approx((own["ease"].mean(), len(own)))
        gap = stats.ttest_rel(own["ease"], own["popularity"]).confidence_interval()
        assert (row["gap_low"], row["gap_high"]) == pytest.approx(gap)
    assert compare(models, splits)["ndcg10"].tolist() == pytest.approx(
        [own.mean() for own in scores.values()]
    )


MODELS, SPLITS = {"popularity": Popularity(), "ease": EASE(10)}, repeated_hold_out(DATA, 2)
IS_RARE = pd.Series(DATA.matrix.sum(axis=0) < 5, DATA.items)


def test_item_groups_agree_with_a_plain_version():
    scores = scores_by_user(MODELS, SPLITS, item_groups=IS_RARE)
    plain = {}
    for (name, model), (number, split) in product(MODELS.items(), enumerate(SPLITS)):
        ranked = np.where(split.train.matrix.toarray(), -np.inf, model.fit(split.train).scores())
        for user, own, hidden in zip(split.train.users, ranked, split.hidden.toarray() > 0, strict=True):
            for is_rare in False, True:
                if (wanted := hidden & (IS_RARE[split.train.items] == is_rare).to_numpy()).any():
                    plain[name, number, is_rare, user] = ndcg_at(wanted, own, 10)
    assert scores.set_index(["method", "split", "item_group", "user"])["ndcg10"].to_dict() == pytest.approx(
        plain
    )

    table = compare(MODELS, SPLITS, item_groups=IS_RARE).set_index(["method", "item_group"])
    means = pd.Series(plain).groupby(level=[0, 2, 3]).mean().groupby(level=[0, 1]).mean()
    assert table["ndcg10"].to_dict() == pytest.approx(means.to_dict())


def test_scores_keep_each_splits_settings_and_can_be_summarised_again():
    tuned = Tuned(EASE(), budget=3)
    scores = scores_by_user({"popularity": Popularity(), "ease": tuned}, SPLITS)
    settings = scores.groupby(["method", "split"])["settings"].first()
    assert settings["ease"].tolist() == [tuned.fit(split.train).best_params_ for split in SPLITS]
    assert settings["popularity"].tolist() == [{}, {}]
    means = (
        scores.groupby(["method", "user"], sort=False)["recall20"].mean().groupby("method", sort=False).mean()
    )
    assert summarise(scores, metric="recall20")["recall20"].tolist() == pytest.approx(means.tolist())


def test_equal_scores_give_no_interval():
    runs = pd.DataFrame({"method": list("aaabbb"), "run": [1, 2, 3] * 2, "f1": [0, 0, 0.5, 0, 0, 0.9]})
    table = summarise(runs, metric="f1", unit="run", groups=pd.Series(["two", "two", "one"], [1, 2, 3]))
    assert table["runs"].tolist() == [1, 1, 2, 2] and table.filter(regex="_low|_high").isna().all(axis=None)


def test_labels_of_the_wrong_thing_are_refused():
    every_id = Interactions(np.random.default_rng(0).random((60, 90)) < 0.3, range(60), range(90))
    split, of_items = hold_out(every_id), pd.Series(np.arange(90) % 2)
    with pytest.raises(ValueError, match="indexed by item.*item_groups"):
        compare(MODELS, split, groups=of_items)
    with pytest.raises(ValueError, match="indexed by item.*item_groups"):
        summarise(scores_by_user(MODELS, split).query("split == 0"), groups=of_items)
    with pytest.raises(ValueError, match="indexed by user.*as groups"):
        compare(MODELS, split, item_groups=of_items[:60])


def test_a_user_is_left_out_only_by_nan():
    some = pd.Series("some", DATA.users[:30])
    with pytest.raises(ValueError, match="lacks .* tested users.*reindex"):
        compare(MODELS, SPLITS, groups=some)
    assert 20 < compare(MODELS, SPLITS, groups=some.reindex(DATA.users))["users"][0] <= 30
    with pytest.raises(TypeError, match="Series"):
        compare(MODELS, SPLITS, groups=["a"] * 60)
    with pytest.raises(TypeError, match="split must"):
        compare(MODELS, [])


def numbered(users, items):
    return Interactions(np.random.default_rng(0).random((len(users), len(items))) < 0.3, users, items)


@pytest.mark.parametrize("n_members", [40, 79, 100])
def test_labels_may_cover_members_who_are_not_in_the_data(n_members):
    split = hold_out(numbered(range(1, 41), range(1, 81)))
    members = pd.Series(np.arange(n_members) % 2, range(1, n_members + 1))
    table = compare(MODELS, split, groups=members)
    assert table["users"].tolist() == [20] * 4
    pd.testing.assert_frame_equal(table, compare(MODELS, split, groups=members.iloc[:40]))


def test_members_who_have_just_the_items_ids_are_accepted_once_the_index_is_named():
    split, members = hold_out(numbered(range(40), range(80))), pd.Series(np.arange(80) % 2)
    with pytest.raises(ValueError, match=r'rename_axis\("user"\)'):
        compare(MODELS, split, groups=members)
    assert compare(MODELS, split, groups=members.rename_axis("user"))["users"].tolist() == [20] * 4


@pytest.mark.parametrize("option", ["groups", "item_groups"])
@pytest.mark.parametrize(("right", "wrong"), [(int, str), (str, int)])
def test_the_advice_on_ids_of_the_wrong_type_works(option, right, wrong):
    ids = [right(number) for number in range(40)]
    split, labels = hold_out(numbered(ids, ids)), pd.Series("all", map(wrong, ids))
    with pytest.raises(ValueError, match=rf"rename\(index={right.__name__}\)") as refusal:
        compare(MODELS, split, **{option: labels})
    assert "reindex" not in str(refusal.value)
    table = compare(MODELS, split, **{option: labels.rename(index=right)})
    assert table["ndcg10"].tolist() == compare(MODELS, split)["ndcg10"].tolist()


def test_a_group_with_no_like_to_test_is_named_with_the_reason():
    further = pd.DataFrame({"user": ROWS["user"].iloc[0], "item": [900, 901], "rating": 5, "day": [0, 999]})
    data = dated(pd.concat([ROWS, further]))
    split, ages = hold_out(data, by="date"), pd.Series("usual", data.items)
    ages[900], ages[901] = "forgotten", "new"
    with pytest.warns(UserWarning) as caught:
        table = compare(MODELS, split, item_groups=ages)
    new, forgotten = (str(warning.message) for warning in caught)
    assert "'new'" in new and "has a training like" in new
    assert "'forgotten'" in forgotten and "has a hidden like" in forgotten
    assert set(table["item_group"]) == {"usual"}
    with pytest.raises(ValueError, match="none of the tested items.*'new'.*scores_on_ratings"):
        compare(MODELS, split, item_groups=ages.where(ages == "new"))


def test_a_group_of_new_users_is_named():
    split = hold_out(dated(), by="date", share=0.3)
    groups = pd.Series(np.where(dated().users.isin(split.train.users), "old", "new"), dated().users)
    with pytest.warns(UserWarning, match="no row for the group 'new'.*before the cut"):
        assert set(compare(MODELS, split, groups=groups)["group"]) == {"old"}
