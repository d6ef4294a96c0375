"""iREGARD's speed beside a compiled scalar loop and beside SciPy, in CPU time on one thread.

python benches/iregard_speed.py
"""

import sys
import tempfile
import time

import numba
import numpy as np
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline
from scipy.optimize import differential_evolution

import regulode as rg
from harness import command, print_table
from regulode._core import Control, simd_levels
from regulode.methods.iregard import IregardOptions
from regulode.methods.iregard.decoupling import pose
from regulode.methods.powerlaw import prepare
from regulode.notes import logger
from regulode.synthetic import power_law_network, power_law_series

GENES = 20
OPTIONS = IregardOptions()
POPULATION = 5 * (GENES + 3)
TRIALS = GENES * POPULATION * (OPTIONS.generations + OPTIONS.refinement_generations)


@numba.njit(fastmath=True)
def scalar_errors(candidates, table, observed, dt, steps):
    """Eq. 2 by RK4, with the logarithms of the regulators tabulated at the nodes as ours are."""
    errors = np.zeros(len(candidates))
    for n, p in enumerate(candidates):
        for series in range(len(table)):
            x, end = observed[series, 0], _drive(p, table[series, 0])
            for step in range(table.shape[1] // 2):
                start, middle = end, _drive(p, table[series, 2 * step + 1])
                end = _drive(p, table[series, 2 * step + 2])
                k1 = _slope(p, start, x)
                k2 = _slope(p, middle, x + dt / 2 * k1)
                k3 = _slope(p, middle, x + dt / 2 * k2)
                x += dt / 6 * (k1 + 2 * k2 + 2 * k3 + _slope(p, end, x + dt * k3))
                if (step + 1) % steps == 0:
                    errors[n] += (x / observed[series, (step + 1) // steps] - 1) ** 2
    return errors


@numba.njit(fastmath=True, inline="always")
def _drive(p, logs):
    total = 0.0
    for j in range(len(logs)):
        total += p[4 + j] * logs[j]
    return total


@numba.njit(fastmath=True, inline="always")
def _slope(p, drive, x):
    log = np.log(max(x, 1e-12))
    return p[0] * np.exp(drive + p[3] * log) - p[1] * np.exp(p[2] * log)


def scipy_error(p, splines, times, observed):
    """Eq. 2 as one would write it with SciPy, at its default tolerances."""
    error = 0.0
    for spline, seen in zip(splines, observed, strict=True):

        def slope(t, x, spline=spline):
            x = np.maximum(x, 1e-12)
            return p[0] * np.exp(spline(t) @ p[4:]) * x ** p[3] - p[1] * x ** p[2]

        solution = solve_ivp(slope, times[[0, -1]], seen[:1], t_eval=times)
        error += ((solution.y[0] / seen - 1) ** 2).sum() if solution.success else np.inf
    return error


def cpu_seconds(work, repeats):
    """The least of several timings."""
    timings = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        timings.append(time.process_time() - start)
    return min(timings)


def draw_candidates(count):
    """Like members of the first population: balanced, with five orders each."""
    rng = np.random.default_rng(0)
    orders = rng.uniform(-0.5, 0.5, (count, GENES)) * (rng.random((count, GENES)).argsort() < 5)
    rates = rng.uniform(0.5, 2, count)
    return np.column_stack([rates, rates, rng.uniform(1, 2, count), orders])


def main():
    logger.setLevel("WARNING")
    data = power_law_series(power_law_network(GENES))
    prepared = prepare(rg.read(data.expression))
    times, logs = prepared.times[0], np.array(prepared.logs) * np.log(2)
    observed = np.exp(logs[:, :, 0])
    splines = [CubicSpline(times, series[:, 1:]) for series in logs]
    nodes = np.linspace(times[0], times[-1], 2 * OPTIONS.steps * (len(times) - 1) + 1)
    problem = np.array([spline(nodes) for spline in splines]), observed, nodes[2], OPTIONS.steps
    gene, control = pose(prepared, 0, np.arange(1, GENES), OPTIONS).gene, Control(1)
    candidates = draw_candidates(10 * POPULATION)
    singles = candidates.astype(np.float32)
    misfit = abs(gene.errors(singles, control) / scalar_errors(candidates, *problem) - 1)
    if np.median(misfit) > 0.01:
        sys.exit("The two kernels do not compute the same errors.")

    ours = cpu_seconds(lambda: gene.errors(singles, control), 200) / len(candidates)
    scalar = cpu_seconds(lambda: scalar_errors(candidates, *problem), 10) / len(candidates)
    start, bounds = time.process_time(), [(0, 20)] * 2 + [(-3, 3)] * (GENES + 1)
    arguments = splines, times, observed
    search = differential_evolution(
        scipy_error, bounds, arguments, "rand1bin", 1, init=candidates[:POPULATION],
        mutation=OPTIONS.mutation, recombination=OPTIONS.crossover, polish=False, rng=0,
    )  # fmt: skip
    scipy = (time.process_time() - start) / search.nfev
    with tempfile.TemporaryDirectory() as folder:
        path = data.write(folder)["expression"]
        flags = "-o", f"{folder}/edges.tsv", "--method", "iregard", "--threads", 1
        whole = min(command("infer", path, *flags).cpu_seconds for _ in range(3))
    call = cpu_seconds(lambda: rg.infer(data.expression, method="iregard", threads=1), 3)

    print(f"{GENES} genes, 10 series x 11 points, {TRIALS:,} trials, {simd_levels()[0]}")
    rows = []
    for name, mine, count, unit, scale in [
        ("One fitness value, run to its end", ours, 1, "µs", 1e6),
        ("`rg.infer`", call, TRIALS, "s", 1),
        ("`regulode infer`, with start-up", whole, TRIALS, "s", 1),
    ]:
        rows.append([name, f"{mine * scale:.2f} {unit}"])
        for theirs in scalar * count, scipy * count:
            rows[-1] += [f"{theirs * scale:,.0f} {unit}", f"{theirs / mine:,.0f}"]
    print_table(["", "regulode", "numba", "ratio", "SciPy", "ratio"], rows)


if __name__ == "__main__":
    main()
