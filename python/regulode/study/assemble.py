"""The one path from a reader's measurements to a `Study`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regulode.errors import InputError
from regulode.notes import note
from regulode.study.batches import remove_batches
from regulode.study.design import Measurements, lay_out, merge_libraries, only_listed, replicates
from regulode.study.libraries import (
    emptier_than_replicates,
    failed_libraries,
    is_whole,
    library_sizes,
)
from regulode.study.model import Study
from regulode.study.names import counted, match_names, some
from regulode.study.order import canonical
from regulode.study.scale import BASES, Scale, ScaleFinding, holds_counts, infer_scale, log_offset
from regulode.types import Flags, Floats

_FEWEST_VALUES = 3


def assemble(
    found: Measurements, scale: Scale | None, extras: Sequence[Measurements] = ()
) -> Study:
    """Order, filter and normalise. ``extras`` are steady states from further tables."""
    found = only_listed(found)
    if any(entry.library for entry in found.entries):
        found = merge_libraries(found, scale == "counts" if scale else holds_counts(found.values))
    study = lay_out(_usable_samples(found))
    if len(study.samples) + sum(len(extra.samples) for extra in extras) < 2:
        raise InputError(
            f"{found.source} has 1 sample, and at least 2 are needed. "
            "If it is the wild type of a study, give it with --wildtype."
        )
    everything = [study.values, *(_aligned(extra, study.genes) for extra in extras)]
    keep = _informative(
        np.vstack(everything) if extras else study.values, study.genes, found.source
    )
    study = canonical(study, keep, overwrite=True)

    study = _on_scale(study, found, scale)
    if study.scale == "counts":
        sizes = library_sizes(study.values)
        np.divide(study.values, sizes[:, None], out=study.values)
        note(f"Normalised for library size, by factors of {sizes.min():.2f} to {sizes.max():.2f}.")
    study = extend(replace(study, values=remove_batches(study)), extras)
    if study.scale == "counts" or any(study.batches):
        return _without_flattened(study, found.source)
    return study


def _on_scale(study: Study, found: Measurements, given: Scale | None) -> Study:
    """Record the scale that the user gave, or that the file records, or that the values show."""
    if given == "counts" and np.fmin.reduce(study.values, axis=None) < 0:
        raise InputError(
            f"{found.source} has negative values, so it cannot hold counts. "
            "Give --scale log2 or --scale linear."
        )
    finding = ScaleFinding(given, "as given") if given else found.scale or infer_scale(study)
    name, base = finding.scale, BASES.get(finding.scale)
    offset = finding.offset or (log_offset(study.values, base) if base else 0.0)
    note(
        f"Scale: {'probably ' * finding.in_doubt}{name}{f'(x + {offset:.3g})' * bool(offset)} "
        f"({finding.evidence}{'; --scale overrides this' * (not given)})."
    )
    return replace(
        study,
        scale="log" if base else "counts" if name == "counts" else "linear",
        log_base=base or 2.0,
        log_offset=offset,
        scale_in_doubt=finding.in_doubt,
    )


def extend(study: Study, extras: Sequence[Measurements]) -> Study:
    """Add steady states that are on the scale of the study's own file."""
    if not extras:
        return study
    parts = [study]
    for extra in map(_usable_samples, extras):
        values = _aligned(extra, study.genes)
        if absent := int(np.isnan(values).all(axis=0).sum()):
            note(f"{extra.source} lacks {counted(absent, 'gene')}, which count as missing there.")
        if study.scale == "counts":
            values /= library_sizes(values, study.values)[:, None]
        # DREAM3 repeats one measurement of the wild type in each table.
        wild = [part.values[i] for part in parts for i, p in enumerate(part.perturbations) if not p]
        entries = [
            entry
            for entry in extra.entries
            if entry.perturbations or not any(np.array_equal(values[entry.sample], w) for w in wild)
        ]
        added = replace(extra, genes=study.genes, values=values, entries=entries)
        parts.append(lay_out(only_listed(added)))
    return canonical(
        replace(
            study,
            samples=sum((part.samples for part in parts), ()),
            values=np.vstack([part.values for part in parts]),
            times=np.concatenate([part.times for part in parts]),
            conditions=sum((part.conditions for part in parts), ()),
            batches=sum((part.batches for part in parts), ()),
            series=sum((part.series for part in parts), ()),
            perturbations=sum((part.perturbations for part in parts), ()),
        )
    )


def _aligned(extra: Measurements, genes: Sequence[str]) -> Floats:
    columns = match_names(genes, extra.genes)
    return np.where(columns >= 0, extra.values[:, columns], np.nan)


def _usable_samples(found: Measurements) -> Measurements:
    """Take infinities, such as the log of 0, as missing, and leave out samples that failed."""
    values = found.values
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    if np.isinf(low).any() or np.isinf(high).any():
        note(
            f"{found.source}: took {counted(np.isinf(values).sum(), 'infinite value')} as missing."
        )
        return _usable_samples(replace(found, values=np.where(np.isinf(values), np.nan, values)))
    if not np.nan_to_num([low, high]).any():
        raise InputError(f"{found.source} has no values. Check that it was saved in full.")
    found = _without_samples(found, np.isnan(high), "with no values")
    failed = failed_libraries(found.values)
    if np.nanmin(low) == 0 and not is_whole(found.values):
        failed |= emptier_than_replicates(found.values, replicates(found.entries))
    return _without_samples(found, failed, "whose library failed")


def _without_samples(found: Measurements, out: Flags, why: str) -> Measurements:
    if not out.any():
        return found
    names = (found.samples[row] or f"row {row + 1}" for row in np.flatnonzero(out).tolist())
    note(f"Left out {counted(out.sum(), 'sample')} {why}: {some(names, 10)}.")
    return only_listed(replace(found, entries=[e for e in found.entries if not out[e.sample]]))


def _informative(values: Floats, genes: Sequence[str], source: str) -> Flags:
    """The genes that vary, and that have enough values to show how."""
    constant = ~(np.fmin.reduce(values, axis=0) < np.fmax.reduce(values, axis=0))
    missing, zero = np.zeros((2, values.shape[1]), np.int32)
    for row in values:
        missing += np.isnan(row)
        zero += row == 0
    measured = len(values) - missing
    expressed = measured - zero
    sparse = (expressed < min(_FEWEST_VALUES, len(values) // 3)) | (10 * measured < len(values))
    sparse &= ~constant
    _note_left_out(genes, constant, "constant or all zero", source)
    _note_left_out(genes, sparse, "nearly empty", source, ~(constant | sparse))
    return np.asarray(~(constant | sparse))


def _without_flattened(study: Study, source: str) -> Study:
    """Leave out the genes whose only variation was that of libraries or batches."""
    flat = np.ones(len(study.genes), bool)
    for rows in (slice(8), slice(None)):  # A few samples clear nearly every gene.
        part = study.values[rows].compress(flat, axis=1)
        low, high = np.fmin.reduce(part, axis=0), np.fmax.reduce(part, axis=0)
        flat[flat] = ~(high - low > 1e-12 * np.abs(high))
    _note_left_out(study.genes, flat, "constant once normalised", source)
    return canonical(study, ~flat, overwrite=True) if flat.any() else study


def _note_left_out(
    genes: Sequence[str], out: Flags, why: str, source: str, rest: Flags | None = None
) -> None:
    if not (~out if rest is None else rest).any():
        raise InputError(f"{source}: every gene is {why}. Check that it holds expression values.")
    if out.any():
        names = some(genes[column] for column in np.flatnonzero(out).tolist())
        note(f"Left out {counted(out.sum(), 'gene')} as {why}: {names}.")
