from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import ArrowStyle

import regulode as rg
from regulode import SSystem
from regulode.highlights import leading_edges, ranked_regulators
from regulode.model import Kinetics
from regulode.plot import style
from regulode.synthetic import hill_network


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure(style.WIDE, layout="constrained")).figure.subplots()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def table(*edges):
    return pd.DataFrame(edges, columns=["regulator", "target", "score", "sign"])


def assert_legible(ax):
    ax.figure.canvas.draw()
    boxes = [label.get_bbox_patch().get_window_extent() for label in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert min(label.get_fontsize() for label in ax.texts) >= 6


@pytest.mark.parametrize(("genes", "regulators"), [(5, 5), (25, 25), (40, 1), (60, 6)])
def test_names_are_legible_and_never_overlap(ax, genes, regulators):
    assert rg.plot.network(hill_network(genes, regulators=regulators).gold, ax=ax) is ax
    assert_legible(ax)


def test_a_genome_is_legible(ax, genome):
    assert_legible(rg.plot.network(genome, ax=ax))
    assert {label.get_text() for label in ax.texts} >= set(leading_hubs(genome))


def leading_hubs(network):
    return ranked_regulators(leading_edges(network)[0]).index[:8]


def test_the_picture_shows_several_regulators_and_tells_new_edges_from_known(ax):
    edges = [(f"R{r}", f"T{r}.{t}", 1 - r / 10 - t / 1000, 1) for r in range(5) for t in range(60)]
    edges = table(*edges).assign(known=([1] * 50 + [0] * 10) * 5)
    rg.plot.network(edges, ax=ax)
    assert {label.get_text() for label in ax.texts} >= {f"R{r}" for r in range(5)}
    solid = [arrow.get_linestyle() == "-" for arrow in ax.patches]
    assert 0.3 < np.mean(solid) < 0.7 and legend(ax) == ["activates", "new", "known"]


def test_a_gene_has_its_conditions_overlaid(ax, small):
    study = small[1]
    rg.plot.gene_course(study, study.genes[0], ax=ax)
    assert legend(ax) == ["C1", "C2", "C3", "C4"]
    z = (study.values[:, 0] - study.values[:, 0].mean()) / study.values[:, 0].std()
    for line, course in zip(ax.lines, study.courses, strict=True):
        assert line.get_ydata() == pytest.approx([z[r].mean() for r in course.samples], abs=1e-3)


def test_arrows_end_at_their_targets_in_the_shape_of_their_signs(ax):
    rg.plot.network(table(("A", "$\\x$", 2, 1), ("A", "C", 1, -1)), ax=ax).figure.canvas.draw()
    places = np.array([label.get_position() for label in ax.texts])
    shapes = ArrowStyle.CurveFilledB, ArrowStyle.BracketB
    for target, arrow, shape in zip((1, 2), ax.patches, shapes, strict=True):
        assert isinstance(arrow.get_arrowstyle(), shape)
        tail, head = arrow.get_path().vertices[[0, -2]]
        assert [np.hypot(*(places - end).T).argmin() for end in (tail, head)] == [0, target]
    assert ax.patches[0].get_linewidth() > ax.patches[1].get_linewidth()
    assert legend(ax) == ["activates", "represses"]


def test_regulators_count_their_likely_targets_by_sign(ax):
    edges = table(("A", "B", 4, 1), ("B", "A", 3, 1), ("B", "C", 2, -1), ("A", "C", 1, 1))
    rg.plot.regulators(edges.assign(probability=[0.9, 0.8, 0.5, 0.4]), ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["B", "A"]
    bars = {to_hex(row[0].get_facecolor()): list(row.datavalues) for row in ax.containers}
    assert bars == {style.BLUE: [1, 1], style.VERMILION: [1, 0]}


def test_a_time_course_shows_the_means_of_replicates(ax, small):
    data, study, network, _ = small
    regulator, target = network.edges.iloc[0, :2]
    course = study.courses[1]
    rg.plot.time_course(study, network, target, regulators=1, course=course.name, ax=ax)
    for line, gene in zip(ax.lines, (target, regulator), strict=True):
        levels = data.expression.loc[gene].to_numpy()
        z = pd.Series((levels - levels.mean()) / levels.std())
        means = z.groupby([data.samples.condition, data.samples.time]).mean()[course.condition]
        np.testing.assert_allclose(line.get_xydata(), means.reset_index(), atol=1e-3)
    with pytest.raises(rg.InputError, match="no gene named GAL4"):
        rg.plot.time_course(study, network, "GAL4", ax=ax)


@pytest.mark.parametrize(("draw", "figure"), [("precision_recall", "aupr"), ("roc", "auroc")])
def test_the_area_under_a_curve_is_its_figure(ax, small, draw, figure):
    data, _, network, _ = small
    scores = rg.score(network.top(8), data.gold, all_pairs=True)
    curve, chance = getattr(rg.plot, draw)({"_mine": scores}, ax=ax).lines
    x, y = curve.get_data()
    assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(scores[figure])
    assert np.mean(chance.get_ydata()) == (scores.chance if figure == "aupr" else 0.5)
    assert legend(ax)[0].startswith("_mine AU")


def test_trajectories_set_the_model_beside_its_data(ax, small):
    model = small[3]
    course, gene = model.courses[1], model.genes[2]
    line, points = rg.plot.trajectories(model, gene, course=course.name, ax=ax).lines
    np.testing.assert_allclose(points.get_ydata(), course.levels[:, 2])
    np.testing.assert_allclose(line.get_ydata(), model.replay(course)[gene])


def test_each_gene_has_a_panel_and_each_course_one_colour(ax, small):
    model = small[3]
    panels = rg.plot.trajectories(model, model.genes[:3], ax=ax).child_axes
    assert [panel.get_title("left") for panel in panels] == list(model.genes[:3])
    colours = [[line.get_color() for line in panel.lines[::2]] for panel in panels]
    assert colours[0] == colours[1] == colours[2] and len(set(colours[0])) == len(colours[0]) > 1
    ax.clear()
    alone = rg.plot.trajectories(model, model.genes[0], course=model.courses[1].name, ax=ax)
    assert alone.lines[0].get_color() == colours[0][1]


def test_a_knockout_follows_its_closed_form(ax):
    """B is made in proportion to A, which its floor keeps at a quarter. C is on its own."""
    g = np.zeros((3, 3))
    g[1, 0] = 1
    kinetics = Kinetics([1, 1, 1], [1, 1, 1], g, np.eye(3), floor=[0.25, 0, 0])
    rg.plot.knockout(SSystem(("A", "B", "C"), kinetics, np.ones(3)), "A", ax=ax)
    assert legend(ax) == ["B"]
    time, change = ax.lines[-1].get_data()
    np.testing.assert_allclose(change, np.log2(0.25 + 0.75 * np.exp(-time)), atol=1e-3)
