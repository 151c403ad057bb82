"""Both papers' tables and figures, as notebook 06 makes them from saved results."""

from pu_study.lesson.paper_figures import features as plot_features
from pu_study.lesson.paper_figures import lambda_sweep as plot_lambda
from pu_study.lesson.paper_figures import neighbours as plot_neighbours
from pu_study.paper_tables import herrebout as table_of_paper2
from pu_study.paper_tables import thakkar as table_of_paper1

__all__ = ["plot_features", "plot_lambda", "plot_neighbours", "table_of_paper1", "table_of_paper2"]
