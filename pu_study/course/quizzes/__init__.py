"""Questions that draw their own numbers and situations. The bank is in ``notebooks/quizzes``."""

from pu_study.course.quizzes.bank import check_yourself
from pu_study.course.quizzes.questions import ChoiceQuestion, Question, hundredths, listed, one_of

__all__ = ["ChoiceQuestion", "Question", "check_yourself", "hundredths", "listed", "one_of"]
