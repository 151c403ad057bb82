"""Models that an earlier release pickled get, as they load, what later releases added to them."""

from inspect import signature

from sklearn.base import BaseEstimator


def default_parameters(model: type) -> dict[str, object]:
    """A new parameter's default must do what the model did without it."""
    parameters = signature(model).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


class Migrating(BaseEstimator):
    def __setstate__(self, state: dict[str, object]) -> None:
        for base in type(self).__mro__:
            if base.__module__.startswith("pu_lib."):
                state = default_parameters(base) | state
        super().__setstate__(state)
        if "interactions_" in state:
            for name, value in self._added_attributes().items():
                self.__dict__.setdefault(name, value)

    def _added_attributes(self) -> dict[str, object]:
        """What a fitted recommender of an earlier release may lack, with values that keep its scores."""
        return {}
