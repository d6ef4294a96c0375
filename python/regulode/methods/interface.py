"""The records that say what each method is, what it can use and what it gives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from regulode.methods.tables import Cost, Inference, Numbers

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    from regulode.model import Candidates, Fit
    from regulode.parallel import Runner
    from regulode.study import Question, Study

Options = TypeVar("Options", bound="DataclassInstance")


@dataclass(frozen=True, kw_only=True)
class Method(Generic[Options]):
    """What methods of inference and methods of fitting have in common."""

    name: str
    options: type[Options]
    """A frozen dataclass, whose fields are keywords of `infer` or `fit`."""
    revision: int
    """Raise it in a release that changes the method's rounds or what a block holds. Checkpoints
    of an earlier revision are then started afresh."""
    summary: str
    """Ends the sentence "the method NAME, which ..." in a report."""
    citations: tuple[str, ...]


def _no_notes(findings: Numbers, validation: Numbers) -> Iterable[str]:
    return ()


@dataclass(frozen=True, kw_only=True)
class InferenceMethod(Method[Options]):
    """A way to score every candidate edge."""

    infer: "Callable[[Question, Options, Runner, int], Inference]"
    """The last argument is the seed."""
    cost: "Callable[[Question, Options], Cost]"
    notes: Callable[[Numbers, Numbers], Iterable[str]] = _no_notes
    """Puts the findings and the validation of a result into sentences for the user."""
    uses_prior: bool
    reads_activities: bool = False
    """Whether a prior lets it judge regulators that the study lacks; see `Question.unmeasured`."""
    gives_probabilities: bool
    """Whether its tables include ``probability``. Every method gives signs."""


@dataclass(frozen=True, kw_only=True)
class FitMethod(Method[Options]):
    """A way to fit a differential equation to every gene."""

    fit: "Callable[[Study, Candidates, Options, Runner, int], Fit]"
    """Takes the study, the candidate edges, the options, a runner and a seed."""
    cpu_seconds: "Callable[[Study, int, Options], float]"
    """A rough forecast for one fit, given the number of candidates for each gene."""
    uses_prior: bool = False
    """Whether it weighs candidates by their probabilities, and not only allows them."""
    fits_treatments: Callable[[Options], bool] = lambda _: False
    """Tells whether, with these options, a course may have direct effects of its own."""
