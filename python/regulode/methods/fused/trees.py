"""The evidence of boosted trees, which see the interactions that a sum of curves cannot."""

import numpy as np

from regulode._core import Control
from regulode.methods.boosting import Booster, Boosting
from regulode.methods.fused.perturbations import equation_counts, regulator_profiles
from regulode.methods.fused.rounds import Problem
from regulode.parallel import Block, Result, Runner
from regulode.types import Floats

# Few, shallow trees on few columns each: they only have to say which regulators stand out.
BOOSTING = Boosting(
    trees=40, max_depth=3, min_child_weight=2, colsample_bytree=0.3, eta=0.05, gamma=0
)
# The weights in the log-odds of unlagged and of lagged regulators.
UNLAGGED, LAGGED = 0.2, 0.3


def boosting_evidence(problem: Problem, engine: str, runner: Runner, seed: int) -> Floats:
    """Targets x regulators: what the trees add to the log-odds of each edge."""
    rows = problem.rows

    def boost(label: str, features: Floats, weight: float) -> Floats:
        booster = Booster(BOOSTING, engine, features, seed)
        result = runner.round(
            label, boost_block, problem, problem.names, booster.block_size, booster
        )
        result["evidence"] *= weight
        return result["evidence"]

    now = regulator_profiles(rows, problem.baseline, problem.regulators)
    if not rows.courses:
        return boost("Boosting", now, UNLAGGED + LAGGED)
    evidence = boost("Unlagged boosting", now, UNLAGGED)
    evidence += boost(
        "Lagged boosting", np.where(rows.parents[:, None] >= 0, now[rows.parents], now), LAGGED
    )
    return evidence


def boost_block(problem: Problem, booster: Booster, block: Block, control: Control) -> Result:
    """The log of each regulator's splits, against those of the target's typical regulator."""
    genes, regulators = problem.targets[block], problem.regulators
    responses = np.where(
        equation_counts(problem.rows, genes).T > 0, problem.rows.means[:, genes], np.nan
    )
    own = np.where(np.isin(genes, regulators), np.searchsorted(regulators, genes), -1)
    names = problem.names[block.start : block.stop]
    splits = booster.counts(responses, own, names, control)[0].astype(np.float32)
    # Half a split is added, since among thousands of regulators a single one is mostly luck.
    typical = splits.mean(1, keepdims=True)
    return {"evidence": np.log((splits + typical + 0.5) / (2 * typical + 0.5))}
