"""Forwards released imports."""

from pu_lib.evaluation.hold_out import HoldOut, hold_out
from pu_lib.evaluation.ranking import list_quality
from pu_lib.evaluation.validation import evaluate_rows as evaluate
from pu_lib.evaluation.validation import too_small_to_compare

__all__ = ["HoldOut", "evaluate", "hold_out", "list_quality", "too_small_to_compare"]
