"""Samples in which a gene outside the model was perturbed. They are not its wild type."""

import numpy as np

from regulode.api.fitting.holdout import Held
from regulode.errors import InputError
from regulode.model.doses import outside_perturbations
from regulode.notes import note
from regulode.study import Study
from regulode.study.names import counted, some


def unexplained(study: Study, as_treatments: bool) -> list[Held]:
    """Find the experiments to leave out, because the model has no term for their cause.

    Their courses stay if the method can fit them ``as_treatments``.
    """
    outside = outside_perturbations(study)
    steady = np.flatnonzero(np.isnan(study.times) & np.array([bool(each) for each in outside]))
    courses = [i for i, course in enumerate(study.courses) if outside[course.samples[-1][0]]]
    if not (len(steady) or courses):
        return []
    genes = some(sorted({change.gene for changes in outside for change in changes}))
    if not as_treatments and len(courses) == len(study.courses):
        raise InputError(
            f"Every course perturbs a gene that is not in the model ({genes}). Add those to "
            "--genes, or use the method stepwise with its stimuli."
        )
    dropped = () if as_treatments else tuple(courses)
    fates = [f"left out {counted(len(steady), 'steady state')}"] * bool(len(steady))
    fates += [f"left out {counted(len(dropped), 'course')}"] * bool(dropped)
    fates += [f"fitted {counted(len(courses), 'course')} as treated"] * bool(
        courses and not dropped
    )
    note(f"Perturbed, but not in the model: {genes}. So the fit {' and '.join(fates)}.")
    return [Held("", dropped, steady)]
