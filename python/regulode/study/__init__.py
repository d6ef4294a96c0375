"""The one data model: every reader makes a `Study`, and every method consumes one."""

from regulode.study.model import Course, Perturbation, Study, name_key
from regulode.study.question import Question

__all__ = ["Course", "Perturbation", "Question", "Study", "name_key"]
