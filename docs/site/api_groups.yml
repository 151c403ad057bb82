# The pages of the API reference. `make site` fails on a name of pu_lib.__all__ that is in none.
data:
  title: Read data
  about: Read your own file, or load one of the study's data sets. See also [Files](files.md) and [Data and licences](data.md).
  names: [Interactions, read_interactions, read_items, load_lastfm, load_lastfm_tags, load_artist_names, load_delicious, load_movielens, load_coat]
recommenders:
  title: Recommend items
  about: Fit a recommender to `Interactions`, and ask it for a user's best items. [Recommenders](recommenders.md) is the guide.
  names: [LSSVMRecommender, Popularity, Neighbours, EASE, ALS, BPR]
building:
  title: Tune or build a recommender
  about: Wrap a model to improve it, or write [a method of your own](extending.md).
  names: [Tuned, WithPopularity, PerUser, Recommender]
evaluation:
  title: Test a recommender
  about: Hide some likes, fit on the rest, and measure how many of the hidden likes a model finds.
  names: [hold_out, repeated_hold_out, compare, scores_by_user, scores_on_ratings, summarise, evaluate, ndcg_at, precision_recall_at]
classifiers:
  title: Classify rows
  about: These are scikit-learn classifiers that learn from positive and unlabeled rows. [Classifiers](classifiers.md) helps you to choose one.
  names: [RankAndRelabel, BiasedLSSVM, ElkanNoto, BaggingPU, NNPU, SAREM, PUClassifier]
checking:
  title: Check a classifier
  about: With no negative labels, the usual scores mislead. These tools need only positive and unlabeled rows.
  names: [estimate_prior, pu_precision_recall, lee_liu_scorer, DegenerateFitWarning]
papers:
  title: Repeat the two papers
  about: The papers' other methods, and paper 1's way of testing. [Methods](methods.md) says where we depart from them.
  names: [NeighbourCF, TwoStep, information_gain, cross_validate_users, PEBL, CiKL]
