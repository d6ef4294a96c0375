"""Regulators, targets and a prior network, found among a study's genes."""

from collections.abc import Sequence

import numpy as np

from regulode.errors import InputError
from regulode.io.networks.edges import EdgeList
from regulode.io.tables.genes import choose_column
from regulode.notes import note
from regulode.study.model import Study, name_keys
from regulode.study.names import counted, match_names, some
from regulode.study.prior import Prior
from regulode.types import Indices


def find_genes(
    listed: tuple[str, list[list[str]]] | None, study: Study, role: str, *, required: bool = True
) -> Indices:
    """The increasing columns of the listed genes, or of all genes if there is no list.

    Unless ``required``, the study may lack them all, as it may the regulators of a prior.
    """
    if listed is None:
        return np.arange(len(study.genes))
    source, columns = listed
    names = choose_column(columns, study.genes)
    if not names:
        raise InputError(f"{source} names no {role}. List one gene on each line.")
    found = match_names(names, study.genes)
    if required and (found < 0).all():
        raise InputError(
            f"None of the {role}s in {source} is in the study. The list has {some(names)}, and the "
            f"study has {some(study.genes)}. Use the same names in both, or give --gene-names with "
            "a table of ids and names. Constant and nearly empty genes are not in the study."
        )
    absent = [name for name, column in zip(names, found, strict=True) if column < 0]
    lacking = "Absent or left out" if required else "Not among the study's genes"
    note(
        f"{role.capitalize()}s: {len(names) - len(absent):,} of {len(names):,} matched."
        + f" {lacking}: {some(absent)}." * bool(absent)
    )
    return np.unique(found[found >= 0])


def match_prior(edges: EdgeList, genes: Sequence[str]) -> Prior:
    """The edges whose targets are among ``genes``. Of repeated edges the strongest counts."""
    if not len(edges):
        raise InputError(f"{edges.source} has no edges. Give a prior that has, or none.")
    weight = np.ones(len(edges)) if edges.weight is None else np.abs(edges.weight)
    columns = match_names(edges.genes, genes)
    source, target = columns[edges.regulator], columns[edges.target]
    stated = (weight != 0) & (edges.regulator != edges.target)
    used = np.flatnonzero(stated & (target >= 0) & (source != target))
    if not len(used):
        raise InputError(
            f"No edge of {edges.source} has its target in the study. It has {some(edges.genes)}, "
            f"and the study has {some(genes)}. Use the same names in both."
        )
    written, regulator = np.unique(edges.regulator[used], return_inverse=True)
    names = [genes[columns[at]] if columns[at] >= 0 else edges.genes[at] for at in written]
    _, first, place = np.unique(name_keys(names), return_index=True, return_inverse=True)
    regulator = place[regulator]
    pair = target[used] * len(first) + regulator
    order = np.lexsort((edges.sign[used], weight[used], pair))
    kept = order[np.diff(pair[order], append=-1) != 0]
    note(f"Prior: {len(kept):,} of {counted(stated.sum(), 'edge')} have their target in the study.")
    return Prior(
        regulators=tuple(names[at] for at in first),
        columns=columns[written[first]],
        regulator=regulator[kept],
        target=target[used[kept]],
        weight=weight[used[kept]].astype(np.float32),
        sign=edges.sign[used[kept]],
    )
