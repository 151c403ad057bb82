"""What every lesson may use beside ``pu_lib``: saving, saying, plotting and running in parallel."""

from pu_study import intervals
from pu_study.lesson import plots
from pu_study.lesson.picks import find_picks
from pu_study.lesson.sliders import knobs
from pu_study.lesson.study import Study, say
from pu_study.lesson.tables import readable
from pu_study.parallel import collect

__all__ = ["Study", "collect", "find_picks", "intervals", "knobs", "plots", "readable", "say"]
