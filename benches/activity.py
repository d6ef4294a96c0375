"""Activities beside decoupler: perturbed regulators, known responses, false alarms and speed.

python benches/activity.py --data DIR [perturbations responses nulls planted cells]
"""

import argparse
import logging
import time
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse, stats

import regulode as rg
from harness import print_table
from regulode.methods.activity import analysis, refinement
from regulode.synthetic import planted_response

COLLECTRI, CHIP = "priors/human_collectri.tsv.gz", "yeast_stress/chip.tsv"
PERTURBED = [
    ("yeast_deletions", "yeast_deletions/gold.tsv"),
    ("yeast_deletions", "yeast_deletions/motifs.tsv.gz"),
    ("yeast_deletions", "priors/yeast_yeastract_both.tsv.gz"),
    ("yeast_deletions", "yeast_stress/gold.tsv"),
    ("ecoli_precise", "ecoli_precise/gold.tsv"),
    ("ecoli_dream5", "ecoli_dream5/gold.tsv"),
]
RESPONSES = [
    ("human_dex", COLLECTRI, "dex", "NR3C1", "NR3C1"),
    ("human_dex", COLLECTRI, "dex_removed", "NR3C1", "NR3C1"),
    ("yeast_stress", CHIP, "heat1", "YGL073W", "Hsf1"),
    ("yeast_stress", CHIP, "aa_starvation", "YEL009C", "Gcn4"),
    ("yeast_stress", CHIP, "dtt1", "YFL031W", "Hac1"),
    ("yeast_stress", CHIP, "h2o2", "YML007W", "Yap1"),
    ("yeast_stress", CHIP, "dtt2", "YFL031W", "Hac1"),
    ("yeast_stress", CHIP, "diamide", "YML007W", "Yap1"),
    ("yeast_stress", CHIP, "n_depletion", "YER040W", "Gln3"),
    ("yeast_stress", CHIP, "sorbitol", "YNL167C", "Sko1"),
]


def table(path: Path, **options: int) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""], **options)


def load(real: Path, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Genes x samples, and the sheet."""
    return table(real / name / "expression.tsv.gz", index_col=0), table(real / name / "samples.tsv")


def theirs(method: str, values: pd.DataFrame, prior: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
    """decoupler's scores and p-values, from genes x samples. It takes no missing values."""
    import decoupler

    net = prior[prior["regulator"] != prior["target"]].drop_duplicates(["regulator", "target"])
    net = net.assign(source=net["regulator"], weight=net.get("sign", 1))
    data = values.T.fillna(values.mean(axis=1))
    net = net[net["target"].isin(data.columns)][["source", "target", "weight"]]
    # MLM refuses two regulons that are the same, so one stands for both.
    members = net.groupby("source")["target"].agg(frozenset)
    twin = (
        pd.Series(members.index, members.index).groupby(pd.factorize(members)[0]).transform("first")
    )
    found = getattr(decoupler.mt, method)(data, net[net["source"].isin(twin)], tmin=5)
    twin = twin[twin.isin(found[0].columns)]
    return tuple(each[twin].set_axis(twin.index, axis=1) for each in found)


def rank_of(sizes: pd.Series, regulator: str) -> int:
    return int((sizes.abs() >= abs(sizes[regulator])).sum())


def perturbations(real: Path) -> None:
    def row(name: str, prior_file: str) -> list[object]:
        (values, sheet), prior = load(real, name), table(real / prior_file)
        hit = sheet.set_index("sample")["perturbed"]
        if name == "yeast_deletions":
            hit = pd.Series(values.columns.str.removeprefix("s_"), values.columns)
        values = values[~values.index.isin([*hit, *prior["regulator"]])]
        found = [rg.activity(values, prior, genes_in="rows").scores]
        with patch.object(analysis, "COMPENDIUM", np.inf):
            found.append(rg.activity(values, prior, genes_in="rows").scores)
        with patch.object(refinement, "_ROUNDS", 0):
            found.append(rg.activity(values, prior, genes_in="rows").scores)
        centred = values.sub(values.median(axis=1), axis=0)
        found += [theirs(m, each, prior)[0] for each in (values, centred) for m in ("ulm", "mlm")]
        hit = hit[hit.isin(found[0].columns)]
        means = [np.mean([1 / rank_of(f.loc[s], r) for s, r in hit.items()]) for f in found]
        return [name, prior_file, len(hit), *means]

    rows = [row(*each) for each in PERTURBED]
    rows.insert(
        2, ["yeast_deletions", "mean of these two", "", *np.mean([r[3:] for r in rows[:2]], 0)]
    )
    header = ["Study", "Prior", "Strains", "regulode", "No damping", "No learned weights"]
    header += ["ULM", "MLM", "ULM, centred", "MLM, centred"]
    print_table(header, rows)
    print_table(
        ["Deletion against its wild type", "Pairs", "regulode", "ULM", "MLM"], [pairs(real)]
    )


def pairs(real: Path) -> list[object]:
    """Each E. coli deletion with the wild type of its project and medium, and no other sample."""
    (values, sheet), prior = load(real, "ecoli_precise"), table(real / "ecoli_precise/gold.tsv")
    values, ranks = values[~values.index.isin(prior["regulator"])], []
    for mutant, gene in (
        sheet.dropna(subset="perturbed").groupby("condition")["perturbed"].first().items()
    ):
        wild = f"{mutant.split(':')[0]}:wt_{mutant.split('_')[-1].rstrip('2')}"
        own = sheet[sheet["condition"].isin([wild, mutant])][["sample", "condition"]]
        if own["condition"].nunique() == 2:
            part = values[own["sample"]]
            summary = rg.activity(part, prior, samples=own, between=(wild, mutant)).summary
            if gene in set(summary["regulator"]):
                means = part.T.groupby(own["condition"].to_numpy()).mean()
                change = (means.loc[mutant] - means.loc[wild]).to_frame()
                found = [summary.set_index("regulator")["peak"]]
                found += [theirs(m, change, prior)[0].iloc[0] for m in ("ulm", "mlm")]
                ranks.append([rank_of(each, gene) for each in found])
    return ["ecoli_precise", len(ranks), *np.mean(1 / np.array(ranks), axis=0)]


def responses(real: Path) -> None:
    def rows() -> Iterator[list[object]]:
        done = {}
        for name, prior, condition, gene, protein in RESPONSES:
            if (name, prior) not in done:
                values, sheet = load(real, name)
                ours = rg.activity(values, real / prior, samples=sheet).summary
                done[name, prior] = sheet, ours, theirs("ulm", values, table(real / prior))[0]
            sheet, ours, ulm = done[name, prior]
            own = ours[ours["condition"] == condition].set_index("regulator")
            times = sheet[sheet["condition"] == condition].set_index("sample")["time"]
            course = ulm.loc[times.index].groupby(times).mean()
            course -= course.iloc[0] * (name == "human_dex")  # The yeast values are ratios already.
            found = own.loc[gene]
            ranks = own.index.get_loc(gene) + 1, rank_of(course.abs().max(), gene)
            yield [
                Path(prior).name,
                condition,
                protein,
                len(own),
                *ranks,
                found["direction"],
                f"{found['q']:.1g}",
            ]

    print_table(
        ["Prior", "Condition", "Regulator", "Of", "Rank", "ULM's", "Direction", "q"], rows()
    )


def shares(ours: pd.DataFrame, change: pd.DataFrame, prior: pd.DataFrame) -> list[float]:
    """The shares at q < 0.05: ours, and ULM's for the same differences of means."""
    return [
        (ours["q"].dropna() < 0.05).mean(),
        (theirs("ulm", change, prior)[1] < 0.05).mean(axis=None),
    ]


def halves(values: pd.DataFrame, half: pd.DataFrame, prior: pd.DataFrame) -> list[float]:
    ours = rg.activity(values[half["sample"]], prior, samples=half, between="a,b").summary
    cells = [half["condition"].to_numpy(), half["time"].fillna(0).to_numpy()]
    means = values[half["sample"]].T.groupby(cells).mean()
    return shares(ours, (means.loc["b"] - means.loc["a"]).dropna(how="all").T, prior)


def nulls(real: Path) -> None:
    def row(name: str, found: list[list[float]]) -> list[object]:
        mean, most = np.mean(found, axis=0), np.max(found, axis=0)
        return [name, len(found), *(f"{share:.2%}" for share in (mean[0], most[0], mean[1]))]

    def rows() -> Iterator[list[object]]:
        (values, sheet), prior = load(real, "human_dex"), table(real / COLLECTRI)
        own = sheet[sheet["condition"] == "dex"]
        sides = [np.where(own["series"].isin(["dex_1", f"dex_{n}"]), "a", "b") for n in (2, 3, 4)]
        yield row(
            "Halves, human_dex", [halves(values, own.assign(condition=s), prior) for s in sides]
        )
        (values, sheet), prior = load(real, "ecoli_precise"), table(real / "ecoli_precise/gold.tsv")
        fours = [own for _, own in sheet.groupby("condition") if len(own) == 4]
        split = [own.assign(condition=list(s)) for own in fours for s in ("aabb", "abab", "abba")]
        yield row("Halves, ecoli_precise", [halves(values, half, prior) for half in split])
        rng = np.random.default_rng(0)
        for name, prior_file in [
            ("human_dex", COLLECTRI),
            ("yeast_stress", CHIP),
            ("yeast_cycle", "yeast_cycle/motifs.tsv.gz"),
            ("ecoli_precise", "ecoli_precise/gold.tsv"),
            ("bsubtilis_biofilm", "bsubtilis_biofilm/gold.tsv"),
        ]:
            (values, sheet), prior = load(real, name), table(real / prior_file)
            study, found = rg.read(values, samples=sheet), []
            change = values.sub(values.mean(axis=1), axis=0)
            for _ in range(5):
                shuffled = prior.assign(target=rng.permutation(prior["target"]))
                found.append(shares(rg.activity(study, shuffled).summary, change, shuffled))
            yield row(f"Shuffled regulons, {name}", found)

    print_table(["No true change", "Runs", "regulode", "Its worst run", "ULM"], rows())


def planted(_: Path) -> None:
    def row(label: str, *, steady: bool = False, **design: int) -> list[object]:
        orders, counts = [], np.zeros((2, 3))
        for seed in range(200, 250):
            truth = planted_response(seed=seed, **design)
            sheet = truth.data.samples
            if steady:  # The wild type's first samples are the control, and the last are compared.
                first = (sheet["time"] == 0) & (sheet["condition"] == "wildtype")
                sheet = sheet.assign(condition=sheet["condition"].mask(first, "control"))
                sheet = sheet[first | (sheet["time"] == sheet["time"].max())].drop(columns="time")
            table = truth.data.expression[sheet["sample"]]
            study = rg.read(table, samples=sheet, time_column="none" if steady else None)
            each, both = (
                rg.activity(study, truth.data.prior, between=pair).summary.set_index("regulator")
                for pair in (("control", "wildtype") if steady else None, "wildtype,mutant")
            )
            if not steady:
                each = each[each["condition"] == "wildtype"]
                orders.append(stats.kendalltau(each["onset"][truth.onsets.index], truth.onsets)[0])
            for at, (summary, true) in enumerate([(each, truth.onsets.index), (both, truth.lost)]):
                called = summary.index[summary["q"] < 0.05]
                counts[at] += len(true), len(called), called.isin(true).sum()
        shares = [(right / real, 1 - right / called) for real, called, right in counts]
        return [label, np.mean(orders) if orders else "", *shares[0], *shares[1]]

    designs: dict[str, dict[str, Any]] = {
        "3 replicates": {},
        "3 donors, paired": {"followed": True},
        "2 donors, paired": {"followed": True, "replicates": 2},
        "No replicates": {"replicates": 1},
        "Steady states, 3 replicates": {"steady": True},
        "Steady states, 2 replicates": {"steady": True, "replicates": 2},
    }
    header = ["Design", "Order of onsets", "Responses found", "False", "Differences found", "False"]
    print_table(header, (row(label, **design) for label, design in designs.items()))


def cells(_: Path, count: int = 50_000, genes: int = 20_000, regulons: int = 500) -> None:
    import anndata
    import decoupler

    rng, detected = np.random.default_rng(0), 2000
    stride = genes // detected
    columns = rng.integers(stride, size=(count, detected), dtype=np.int32)
    columns += np.arange(0, genes, stride, dtype=np.int32)
    stored = rng.random(count * detected, dtype=np.float32) * 3
    ends = np.arange(count + 1, dtype=np.int32) * detected
    data = anndata.AnnData(sparse.csr_matrix((stored, columns.ravel(), ends), (count, genes)))
    data.var_names = [f"G{gene}" for gene in range(genes)]
    edges = [
        (f"R{number}", f"G{gene}", rng.choice([1.0, -1.0]))
        for number in range(regulons)
        for gene in rng.choice(genes, 100, replace=False)
    ]
    net = pd.DataFrame(edges, columns=["source", "target", "weight"])

    def row(name: str, run: Callable[[], object]) -> list[object]:
        tracemalloc.start()
        started = time.process_time()
        run()
        used = time.process_time() - started, tracemalloc.get_traced_memory()[1] / 2**30
        tracemalloc.stop()
        return [name, *used]

    # ULM's own batch of 250,000 cells would make the whole matrix dense.
    runs = {
        "regulode": lambda: rg.annotate(data, net),
        "ULM, in batches of 2,500": lambda: decoupler.mt.ulm(data, net, bsize=2500, empty=False),
    }
    header = [
        f"{count:,} cells x {genes:,} genes x {regulons} regulons",
        "CPU s",
        "GiB beyond the matrix",
    ]
    print_table(header, (row(*each) for each in runs.items()))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (perturbations, responses, nulls, planted, cells)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    logging.getLogger("regulode").setLevel(logging.WARNING)
    for name in arguments.parts:
        parts[name](arguments.data / "real")
