"""What every lesson may use beside ``pu_lib``: saving, saying, plotting and running in parallel."""

from pu_study import intervals
from pu_study.lesson.study import Study, say
from pu_study.runner.parallel import collect
from pu_study.show import plots
from pu_study.show.tables import readable
from pu_study.show.widgets import Picker, knobs

__all__ = ["Picker", "Study", "collect", "intervals", "knobs", "plots", "readable", "say"]
