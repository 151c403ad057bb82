"""Questions that draw their own numbers. The bank is in ``notebooks/quizzes``."""

from pu_study.course.quizzes.bank import Question, check_yourself, hundredths, listed

__all__ = ["Question", "check_yourself", "hundredths", "listed"]
