"""The CPU time of stepwise beside iREGARD's, and how it grows with the number of genes.

python benches/stepwise_speed.py
"""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

import regulode as rg
from harness import print_table
from regulode.synthetic.ssystem import PowerLawNetwork, power_law_network, power_law_series
from regulode.types import Floats
from stepwise_accuracy import recover


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def beside_iregard() -> Iterator[list[object]]:
    for noise, series in (0.0, 10), (0.1, 10), (0.1, 20):
        seconds = np.zeros(2)
        for seed in range(3):
            data = power_law_series(power_law_network(20, seed=seed), series=series, noise=noise)
            study = rg.read(data.expression, scale="linear")
            for column, method in enumerate(["stepwise", "iregard"]):
                seconds[column] += (
                    timed(partial(rg.fit, study, method=method, threads=1, validate=False))[1] / 3
                )
        yield [f"{noise:.0%}", series, *seconds, f"{seconds[1] / seconds[0]:.1f}"]


def shortlist(network: PowerLawNetwork) -> pd.DataFrame:
    """Each gene's true regulators, among random others to make 20."""
    weights = np.random.default_rng(0).random(network.kinetics.g.shape) + (network.kinetics.g != 0)
    np.fill_diagonal(weights, -1)
    names = np.array(network.genes)
    regulators = names[np.argsort(-weights, axis=1)[:, :20].ravel()]
    return pd.DataFrame({"regulator": regulators, "target": np.repeat(names, 20)})


def with_scipy(model: rg.SSystem) -> None:
    """The same trajectory as `simulate`, to the same tolerance, for a plain S-System."""

    def slope(_: float, x: Floats) -> Floats:
        logs = np.log(x)
        return model.alpha * np.exp(model.g @ logs) - model.beta * np.exp(model.h @ logs)

    times = np.linspace(0, model.duration, 101)
    solve_ivp(slope, times[[0, -1]], model.start, "LSODA", times, rtol=1e-7, atol=1e-10)


def growth(folder: Path) -> Iterator[list[object]]:
    for genes in 100, 1000:
        network = power_law_network(genes, orders=(0.4, 0.8))
        study = rg.read(power_law_series(network, noise=0.02).expression, scale="linear")
        model, seconds = timed(
            partial(rg.fit, study, edges=shortlist(network), threads=1, validate=False)
        )
        steps = [
            model.simulate,
            partial(with_scipy, model),
            partial(model.screen, threads=1),
            partial(model.save, folder / "model.json"),
            partial(rg.SSystem.load, folder / "model.json"),
            partial(model.export, folder / "model.xml"),
        ]
        cells = [f"{timed(step)[1]:.4f}" for step in steps]
        yield [genes, recover(network, model)[0], seconds, f"{1000 * seconds / genes:.1f}", *cells]


def main() -> None:
    logging.getLogger("regulode").setLevel(logging.WARNING)
    small = power_law_series(power_law_network(3)).expression
    for method in "stepwise", "iregard":
        rg.fit(small, method=method)  # Imports are start-up, and are not to be timed.
    print_table(["noise", "series", "stepwise s", "iREGARD s", "ratio"], beside_iregard())
    header = [
        "genes",
        "F",
        "fit s",
        "ms per gene",
        "simulate s",
        "SciPy s",
        "screen s",
        "save s",
        "load s",
        "export s",
    ]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, growth(Path(folder)))


if __name__ == "__main__":
    main()
