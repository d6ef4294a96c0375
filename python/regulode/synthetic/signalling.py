"""Studies with planted activities: regulators that are switched on while their mRNA stays put."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from regulode.errors import require
from regulode.synthetic.dataset import MAX_VALUES, Dataset, imperfect_prior

_PROGRAMMES = 3
"""How many unrelated programmes, such as growth, vary between samples and move many genes."""


@dataclass(frozen=True, eq=False, repr=False)
class Response:
    """A simulated response of a wild type and a mutant, and what was planted in it."""

    data: Dataset
    """Log2 expression, its sample sheet, the true edges and an imperfect ``prior``."""
    onsets: "pd.Series[float]"
    """For each regulator that responds, the time at which it is half of the way."""
    lost: tuple[str, ...]
    """The regulators that respond in the wild type and not in the mutant."""


def planted_response(
    genes: int = 2000,
    *,
    regulators: int = 60,
    responding: int = 8,
    lost: int = 3,
    times: Sequence[float] = (0, 1, 2, 3, 4, 6, 8, 12),
    replicates: int = 3,
    followed: bool = False,
    noise: float = 0.25,
    seed: int = 0,
) -> Response:
    """Switch ``responding`` regulators one after another, ``lost`` of them only in the wild type.

    With ``followed``, each replicate is a donor that is followed through both conditions, with a
    level and a drift of its own. ``noise`` is the standard deviation of a measurement, in log2.
    """
    require(
        0 <= lost <= responding <= regulators, "responding", "from lost to regulators", responding
    )
    require(
        1 <= regulators <= genes / 5, "regulators", "from 1 to a fifth of the genes", regulators
    )
    require(replicates >= 1 and len(times) >= 2, "the design", "at least 1 x 2 times", times)
    size = genes * max(2 * replicates * len(times), regulators)
    require(size <= MAX_VALUES, "genes x samples", f"at most {MAX_VALUES:,}", size)
    rng = np.random.default_rng(seed)
    names = np.array([f"G{number + 1}" for number in rng.permutation(genes)], dtype=object)
    linked = rng.random((genes, regulators)) < rng.uniform(0.4, 2, regulators) / regulators
    np.fill_diagonal(linked, False)
    effects = linked * rng.choice([1, 1, -1], linked.shape) * rng.gamma(4, 0.25, linked.shape)

    design = product(["wildtype", "mutant"], range(1, replicates + 1), times)
    sheet = pd.DataFrame(list(design), columns=["condition", "replicate", "time"])
    time, donor = sheet["time"].to_numpy(float)[:, None], sheet["replicate"].to_numpy() - 1
    span = max(times) - min(times)
    onsets = min(times) + span * rng.permutation(np.linspace(0.1, 0.7, responding))
    activity = rng.normal(0, noise / 3, (len(sheet), regulators))
    switched = rng.choice([-1, 1], responding) / (1 + np.exp((onsets - time) * 20 / span))
    switched[sheet["condition"] == "mutant", :lost] = 0
    activity[:, :responding] += switched
    if followed:
        level, drift = rng.normal(0, noise, (2, replicates, regulators))
        activity += level[donor] + drift[donor] * (time - min(times)) / span
    programmes = rng.normal(0, noise, (len(sheet), _PROGRAMMES))
    loadings = rng.normal(0.3, 0.6, (_PROGRAMMES, genes))
    values = activity @ effects.T + programmes @ loadings + rng.normal(8, 1.5, genes)
    values += rng.normal(0, noise, values.shape)

    sheet.insert(0, "sample", [f"{c}_t{t:g}_r{r}" for c, r, t in sheet.itertuples(index=False)])
    sheet = sheet.rename(columns={"replicate": "donor"}) if followed else sheet
    expression = pd.DataFrame(values.T, pd.Index(names, name="gene"), list(sheet["sample"]))
    target, regulator = np.nonzero(linked)
    ends = {"regulator": names[regulator], "target": names[target]}
    gold = pd.DataFrame({**ends, "sign": np.where(effects[linked] > 0, "+", "-")})
    prior = imperfect_prior(gold, names, seed=seed)
    data = Dataset(expression, gold, tuple(names[:regulators]), sheet, prior=prior)
    return Response(data, pd.Series(onsets, names[:responding]), tuple(names[:lost]))
