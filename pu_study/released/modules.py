"""Where each module of ``pu_lib.study`` is now. Importing this registers it under its released name."""

import sys
from importlib import import_module

HOMES = {
    "choice_lists": "pu_study.beyond.choice_lists",
    "claims_paper1": "pu_study.released.claims_paper1",
    "claims_paper2": "pu_study.released.claims_paper2",
    "cold_start": "pu_study.released.cold_start",
    "context": "pu_study.runner.context",
    "fast_folds": "pu_study.paper1.fast_folds",
    "folds": "pu_study.paper1.folds",
    "intervals": "pu_study.intervals",
    "locations": "pu_study.runner.locations",
    "methods": "pu_study.paper1.methods",
    "modern": "pu_study.released.modern",
    "paper1": "pu_study.released.paper1",
    "paper2": "pu_study.paper2.protocol",
    "paper_figures": "pu_study.show.paper_figures",
    "paper_tables": "pu_study.paper_tables",
    "parallel": "pu_study.runner.parallel",
    "plots": "pu_study.show.plots",
    "small_samples": "pu_study.paper1.small_samples",
    "style": "pu_study.show.style",
    "tables": "pu_study.show.tables",
    "widgets": "pu_study.show.widgets",
}
__all__ = list(HOMES)

for name, home in HOMES.items():
    globals()[name] = sys.modules[f"pu_lib.study.{name}"] = import_module(home)
