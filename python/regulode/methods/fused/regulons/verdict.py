"""What a run measured with its prior, in sentences."""

from collections.abc import Iterator

from regulode.methods.tables import Numbers

CLEAR_GAIN = 5.0
FEWEST_EDGES = 10


def beats_counting(validation: Numbers) -> bool:
    """Whether the study finds held-out edges better than their regulators' known reach does."""
    return bool(
        validation["held_out_edges"] >= FEWEST_EDGES
        and validation["gain_over_counting"] > CLEAR_GAIN
        and validation["held_out_aupr"] > validation["counting_aupr"]
    )


def prior_notes(findings: Numbers, validation: Numbers) -> Iterator[str]:
    """The verdict first, and then what bears on how to read the list."""
    edges = validation["held_out_edges"]
    if edges < FEWEST_EDGES:
        yield "The prior has too few edges among the candidates to test the run on."
        return
    figures = (
        f"Tested on {edges:,} of the prior's edges, with each target's own hidden, the run has "
        f"an AUPR of {validation['held_out_aupr']:.3f}, where counting each regulator's known "
        f"targets gives {validation['counting_aupr']:.3f} and chance "
        f"{validation['chance_aupr']:.3f}."
    )
    if not beats_counting(validation):
        yield (
            f"This study does no better than counting. {figures} Either the prior does not fit "
            "these genes, or the samples vary too little to show it."
        )
        return
    yield figures
    yield f"The study bears out about {validation['prior_precision']:.0%} of the prior's edges."
    if findings["prior_noise"] > 0.25:
        yield (
            "The prior lists more regulators than genes usually have, so it is read as noisy: a "
            "regulator's number of listed targets counts for little."
        )
