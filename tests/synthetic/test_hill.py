import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp

from regulode import InputError
from regulode.synthetic import Noise, bulk_study, hill_network, time_series

SILENT = Noise(0, 0)


def documented_drive(network, protein):
    drive = np.where(network.joint, 1.0, 0.0)
    edges = network.source, network.target, network.hill, network.threshold, network.weight
    for j, i, n, k, w in zip(*edges, strict=True):
        activity = 0.05 + 0.95 * protein[j] ** n / (k**n + protein[j] ** n)
        drive[i] = drive[i] * activity**w if network.joint[i] else drive[i] + w * activity
    return drive


def test_integration_agrees_with_scipy_on_the_documented_equations():
    network = hill_network(8, seed=3)
    rng = np.random.default_rng(0)
    start, factor = rng.lognormal(0, 0.5, (2, 8)), rng.lognormal(0, 0.5, 8)
    rest = documented_drive(network, np.ones(8))

    def slope(_, flat):
        mrna, protein = state = flat.reshape(2, 8)
        goal = np.stack([factor * documented_drive(network, protein) / rest, mrna])
        return (network.decay * (goal - state)).ravel()

    exact = solve_ivp(slope, (0, 4), start.ravel(), rtol=1e-8).y[:, -1]
    ours = network.advance(start[:, :, None], factor[:, None], 4, 0, rng)
    np.testing.assert_allclose(ours.ravel(), exact, rtol=0.01)


@pytest.mark.parametrize(("genes", "regulators"), [(5, 5), (5, 1), (20_000, 1600)])
def test_edges_are_distinct_and_start_at_regulators(genes, regulators):
    network = hill_network(genes, regulators=regulators)
    assert len(network.regulators) == regulators
    assert np.isin(network.source, network.regulators).all()
    assert (network.source != network.target).all()
    assert not network.gold.duplicated(["regulator", "target"]).any()


def test_only_scale_free_networks_have_hubs():
    free, uniform = (hill_network(2000, topology=kind) for kind in ("scale-free", "uniform"))
    assert np.bincount(free.source).max() > 100
    assert np.bincount(uniform.source).max() < 15
    assert len(free.source) == pytest.approx(4000, rel=0.05)


def test_a_knockout_moves_its_targets_against_the_gold_sign():
    network = hill_network(60, regulators=1)
    data = time_series(network, series=1, times=2, knockouts=1, knockdowns=1, noise=SILENT)
    (hub,) = data.regulators
    out, down = (
        table.set_index("perturbed").loc[hub] for table in (data.knockouts, data.knockdowns)
    )
    wild = data.wildtype.iloc[0]
    assert out[hub] < 1e-3 * wild[hub]
    assert down[hub] == pytest.approx(wild[hub] / 2, rel=0.01)
    rose = (out > wild)[data.gold.target]
    assert list(rose) == list(data.gold.sign == "-")


@pytest.mark.parametrize(
    ("stimulus", "moved"), [("pulse", [0, 10, 0]), ("step", [0, 10, 10]), ("start", [10, 0, 0])]
)
def test_stimuli_act_when_they_should(stimulus, moved):
    network = hill_network(40, in_degree=0)
    options = {"stimulus": stimulus, "stimulated": 0.25, "noise": SILENT}
    table = time_series(network, series=1, times=[0, 30, 60], **options).expression
    folds = table[list(network.genes)] / network.abundance
    assert list((np.abs(np.log(folds)) > 0.1).sum(axis=1)) == moved


@pytest.mark.parametrize("noise", [Noise(0.2, 0), Noise(0, 0.2)])
def test_noise_has_the_size_asked_for(noise):
    network = hill_network(300, in_degree=0)
    table = time_series(network, stimulated=0, noise=noise).expression[list(network.genes)]
    assert (table / network.abundance).to_numpy().std() == pytest.approx(0.2, rel=0.05)


def test_a_bulk_sheet_describes_its_counts():
    network = hill_network(200, in_degree=0)
    data = bulk_study(network, depth=1e7, noise=SILENT)
    assert list(data.expression) == list(data.samples["sample"])
    assert data.expression.shape == (200, 48)
    logs = np.log(data.expression.T.to_numpy())
    logs = pd.DataFrame(logs - logs.mean(axis=1, keepdims=True))
    groups = logs.groupby([data.samples.condition, data.samples.time])
    assert groups.std().max(axis=None) < 0.01
    means = groups.mean()
    assert (means.loc["C1", 0] - means.loc["C2", 0]).abs().max() < 0.01
    assert (means.loc["C1", 24] - means.loc["C2", 24]).abs().max() > 1


def test_the_seed_fixes_the_files(tmp_path):
    def written(seed, folder):
        data = bulk_study(hill_network(10), knockouts=["G2"], seed=seed)
        return {name: path.read_text() for name, path in data.write(tmp_path / folder).items()}

    first = written(1, "a")
    assert set(first) == {"expression", "samples", "gold", "regulators", "knockouts", "wildtype"}
    assert first["expression"].startswith("gene\tC1_t0_r1\t")
    assert first == written(1, "b") != written(2, "c")


@pytest.mark.parametrize(
    "options",
    [{"times": [0, 2, 1]}, {"knockouts": ["GAL4"]}, {"stimulus": "heat"}, {"series": 10**9}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match="must be"):
        time_series(hill_network(5), **options)
