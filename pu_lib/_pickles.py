"""Models that an earlier release pickled get, as they load, what later releases added to them."""

from inspect import signature

from sklearn.base import BaseEstimator


def default_parameters(model: type) -> dict[str, object]:
    """Give the default of each parameter of a class's ``__init__`` that has one."""
    parameters = signature(model).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


class Migrating(BaseEstimator):
    """The base of all our models. It fills in what an old pickle lacks.

    A missing parameter gets its default. So a new parameter's default must do what the model did without it.
    """

    def __setstate__(self, state: dict[str, object]) -> None:
        our_classes = [base for base in type(self).__mro__ if base.__module__.startswith("pu_lib.")]
        for base in our_classes:
            state = default_parameters(base) | state
        super().__setstate__(state)

        is_fitted_recommender = "interactions_" in state
        if is_fitted_recommender:
            for name, value in self._added_attributes().items():
                self.__dict__.setdefault(name, value)

    def _added_attributes(self) -> dict[str, object]:
        """Give what a fitted recommender of an earlier release may lack, with values that keep its scores."""
        return {}
