"""fused beside the Inferelator, both with half of the known network as their prior.

    python benches/priors_inferelator.py --data DIR [STUDY ...]

The Inferelator runs BBSR on activities with 5 bootstraps, without times. It is given only the
regulators and the genes of the gold standard, which spares it most of its work. fused is given the
whole study.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd

STUDIES = ["bsubtilis_biofilm", "ecoli_dream5", "yeast_glucose"]
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def inferelator(folder: str) -> None:
    """Runs in a process of its own, on the files that `prepare` wrote."""
    from inferelator import MPControl, inferelator_workflow

    MPControl.set_multiprocess_engine("local")
    run = inferelator_workflow(regression="bbsr", workflow="tfa")
    run.set_file_paths(
        input_dir=folder,
        output_dir=folder,
        expression_matrix_file="expression.tsv",
        tf_names_file="regulators.txt",
        priors_file="prior.tsv",
    )
    run.set_file_properties(expression_matrix_columns_are_genes=False)
    run.set_network_data_flags(use_no_gold_standard=True)
    run.set_run_parameters(num_bootstraps=5, random_seed=0)
    run.run()


def prepare(study, folder: Path) -> None:
    gold, known = study.edges("gold.tsv"), study.edges("known.tsv")
    table = study.read().to_frame()
    regulators = table.columns.intersection(study.regulators.read_text().split())
    table = table[table.columns.intersection([*gold.target, *regulators])]
    table.fillna(table.mean()).T.to_csv(folder / "expression.tsv", sep="\t")
    (folder / "regulators.txt").write_text("\n".join(regulators))
    prior = known.assign(sign=known.get("sign", 1)).pivot_table("sign", "target", "regulator")
    prior.reindex(table.columns).fillna(0).to_csv(folder / "prior.tsv", sep="\t")


def compare(study) -> list[object]:
    from harness import command, measure

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        prepare(study, folder)
        theirs = measure(__file__, "--inferelator", folder, env=ONE_THREAD).cpu_seconds
        found = pd.read_csv(folder / "network.tsv.gz", sep="\t", keep_default_na=False)
        found = found[["regulator", "target"]].assign(score=found.combined_confidences)
        options = ["--prior", study.folder / "known.tsv", "--threads", 1, "-o", folder / "ours.tsv"]
        ours = command("infer", *study.arguments(), *options, env=ONE_THREAD).cpu_seconds
        scores = [study.aupr(edges, "unseen.tsv.gz") for edges in (folder / "ours.tsv", found)]
    return [study.name, *scores, f"{ours:.1f}", f"{theirs:.0f}", f"{theirs / ours:.0f}"]


def main() -> None:
    from harness import print_table
    from real_studies import real_studies

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("studies", nargs="*", default=STUDIES)
    arguments = parser.parse_args()
    print_table(
        ["Study", "AUPR: fused", "Inferelator", "CPU s: fused", "Inferelator", "Ratio"],
        map(compare, real_studies(arguments.data, arguments.studies)),
    )


if __name__ == "__main__":
    inferelator(sys.argv[2]) if sys.argv[1:2] == ["--inferelator"] else main()
