"""Regulators, targets and a prior network, found among a study's genes."""

import numpy as np

from regulode.arrays import Floats, Indices
from regulode.errors import InputError
from regulode.io.edges import EdgeList
from regulode.io.genes import choose_column
from regulode.notes import note
from regulode.study.model import Study
from regulode.study.names import counted, match_names, some


def find_genes(listed: tuple[str, list[list[str]]] | None, study: Study, role: str) -> Indices:
    """The increasing columns of the listed genes, or of all genes if there is no list."""
    if listed is None:
        return np.arange(len(study.genes))
    source, columns = listed
    names = choose_column(columns, study.genes)
    if not names:
        raise InputError(f"{source} names no {role}. List one gene on each line.")
    found = match_names(names, study.genes)
    if (found < 0).all():
        raise InputError(
            f"None of the {role}s in {source} is in the study. The list has {some(names)}, and the "
            f"study has {some(study.genes)}. Use the same names in both, or give --gene-names with "
            "a table of ids and names. Constant and nearly empty genes are not in the study."
        )
    absent = [name for name, column in zip(names, found, strict=True) if column < 0]
    note(
        f"{role.capitalize()}s: {len(names) - len(absent):,} of {len(names):,} matched."
        + f" Absent or left out: {some(absent)}." * bool(absent)
    )
    return np.unique(found[found >= 0])


def prior_matrix(edges: EdgeList, study: Study, regulators: Indices, targets: Indices) -> Floats:
    """Targets x regulators. Of repeated edges the strongest counts."""
    if not len(edges):
        raise InputError(f"{edges.source} has no edges. Give a prior that has, or none.")
    weight = np.ones(len(edges)) if edges.weight is None else np.abs(edges.weight)
    weight = np.where(edges.sign < 0, -weight, weight)
    stated = (weight != 0) & (edges.regulator != edges.target)
    columns = match_names(edges.genes, study.genes)
    in_study = stated & (columns[edges.regulator] >= 0) & (columns[edges.target] >= 0)
    if not in_study.any():
        raise InputError(
            f"No edge of {edges.source} joins two genes of the study. It has {some(edges.genes)}, "
            f"and the study has {some(study.genes)}. Use the same names in both."
        )

    def positions(chosen: Indices, ends: Indices) -> Indices:
        position = np.full(len(study.genes) + 1, -1)
        position[chosen] = np.arange(len(chosen))
        return position[columns[ends]]

    row, column = positions(targets, edges.target), positions(regulators, edges.regulator)
    used = np.flatnonzero(stated & (row >= 0) & (column >= 0))
    used = used[np.lexsort((weight[used], np.abs(weight[used])))]
    prior = np.zeros((len(targets), len(regulators)), dtype=np.float32)
    prior[row[used], column[used]] = weight[used]
    note(
        f"Prior: {in_study.sum():,} of {counted(stated.sum(), 'edge')} join genes of the study, "
        f"and {np.count_nonzero(prior):,} are among the candidates."
    )
    return prior
