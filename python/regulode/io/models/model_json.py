"""``model.json``. docs/models.md describes the format."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regulode.errors import InputError, require
from regulode.io.atomic import FilePath, atomic_write
from regulode.model import Kinetics, Model, Observed, Refit, Stimulus
from regulode.model.kinetics import nonzero_orders
from regulode.model.reliability import VERDICTS, Validation
from regulode.types import Floats

FORMAT_VERSION = 1
_REMEDY = "Give a model.json that `regulode fit` wrote."
_QUALITY = ("error", "r2", "coupled_error")
_VALIDATION = ("error", "baseline_error", "disagreement")
_HELD_OUT = ("error", "no_change_error")


def _fields(model: Model) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "genes": model.genes,
        "time_unit": model.time_unit,
        "duration": model.duration,
        "start": _plain(model.start),
        **_constants(model.kinetics),
        "g": _matrix(model.g),
        "h": _matrix(model.h),
        "quality": _columns(model.quality),
        "held_out": _columns(model.held_out, names="name"),
        "validation": _validation(model.validation),
        "contradicted": model.contradicted,
        "courses": [_course(course) for course in model.courses],
        "resamples": [_sparse(refit) for refit in model.resamples],
        "record": dict(model.record),
    }


def write_model(model: Model, path: FilePath) -> None:
    fields = _fields(model)
    lines = (f'"{name}": {json.dumps(value, allow_nan=False)}' for name, value in fields.items())
    with atomic_write(path) as file:
        file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def read_model(path: FilePath) -> Model:
    try:
        fields = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {_REMEDY}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON ({error}). {_REMEDY}") from error
    if not isinstance(fields, dict) or "format_version" not in fields:
        raise InputError(f"{path} has no format_version, so it is not a model. {_REMEDY}")
    if fields["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {fields['format_version']!r}, and this release reads "
            f"{FORMAT_VERSION}. Upgrade regulode."
        )
    try:
        model = _model(fields)
    except KeyError as error:
        raise InputError(f"{path} lacks the field {error}. {_REMEDY}") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"{path} is not a valid model: {error}. {_REMEDY}") from error
    if unknown := _unknown_keys(fields, _fields(model)):
        raise InputError(
            f"{path} has the unknown field {min(unknown)!r}, which would have no effect. Correct "
            "its spelling or remove it. Remarks of your own can go under record."
        )
    return model


def _unknown_keys(given: Any, written: Any) -> set[str]:
    """The keys, at any depth, that saving the model again would lose."""
    if isinstance(given, dict) and isinstance(written, dict):
        below = (_unknown_keys(given[key], written[key]) for key in given.keys() & written.keys())
        return set(given.keys() - written.keys()).union(*below)
    if (
        isinstance(given, list)
        and isinstance(written, list)
        and given
        and isinstance(given[0], dict)
    ):
        return set().union(*map(_unknown_keys, given, written))
    return set()


def _plain(values: Floats) -> Any:
    """JSON has neither NaN nor infinity, so both are written as null."""
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()


def _matrix(orders: Floats) -> list[list[float]]:
    """Rows of mostly the integer 0, which is shorter and much quicker to write than 0.0."""
    rows: list[list[float]] = [[0] * len(orders) for _ in orders]
    for target, regulator, order in nonzero_orders(orders):
        rows[target][regulator] = order
    return rows


def _constants(kinetics: Kinetics) -> dict[str, Any]:
    return {name: _plain(getattr(kinetics, name)) for name in Kinetics.PER_GENE}


def _columns(table: pd.DataFrame | None, names: str = "") -> dict[str, Any] | None:
    if table is None:
        return None
    columns = {name: _plain(table[name].to_numpy()) for name in table.columns}
    return {names: list(table.index), **columns} if names else columns


def _validation(validation: Validation | None) -> dict[str, Any] | None:
    if validation is None:
        return None
    errors = {name: _plain(validation.genes[name].to_numpy()) for name in _VALIDATION}
    return {"tested_on": validation.tested_on, "verdict": [*validation.genes["verdict"]], **errors}


def _course(course: Observed) -> dict[str, Any]:
    return {
        "name": course.name,
        "condition": course.condition,
        "factors": dict(course.factors),
        "stimuli": _triples(course.stimuli),
        **{name: _plain(getattr(course, name)) for name in ("times", "start", "levels")},
    }


def _sparse(refit: Refit) -> dict[str, Any]:
    return {
        **_constants(refit.kinetics),
        "g": nonzero_orders(refit.kinetics.g),
        "h": nonzero_orders(refit.kinetics.h),
        "stimuli": [_triples(stimuli) for stimuli in refit.stimuli],
    }


def _triples(stimuli: tuple[Stimulus, ...]) -> list[tuple[int, float, float | None]]:
    return [(gene, factor, None if until == np.inf else until) for gene, factor, until in stimuli]


def _model(fields: Mapping[str, Any]) -> Model:
    genes = fields["genes"]
    named = isinstance(genes, list) and bool(genes) and all(isinstance(g, str) for g in genes)
    require(named, "genes", "a list of names", str(genes)[:50])
    repeated = [gene for gene, count in Counter(genes).items() if count > 1]
    if repeated:
        raise InputError(f"the gene {repeated[0]} is listed twice")
    size = len(genes)
    duration = float(fields.get("duration", Model.duration))
    require(0 < duration < np.inf, "duration", "above 0", duration)
    quality, held_out = fields.get("quality"), fields.get("held_out")
    return Model(
        genes=tuple(genes),
        kinetics=_kinetics(fields, fields["g"], fields["h"], size),
        start=_state(fields.get("start", [1.0] * size), size),
        duration=duration,
        time_unit=str(fields.get("time_unit", "")),
        quality=_table(quality, _QUALITY, genes) if quality else None,
        courses=tuple(_observed(course, size) for course in fields.get("courses", ())),
        held_out=_table(held_out, _HELD_OUT, held_out["name"]) if held_out else None,
        resamples=tuple(_refit(refit, size) for refit in fields.get("resamples", ())),
        record=dict(fields.get("record", {})),
        validation=_validated(fields["validation"], genes) if fields.get("validation") else None,
        contradicted=tuple((str(a), str(b)) for a, b in fields.get("contradicted", ())),
    )


def _validated(fields: Mapping[str, Any], genes: list[str]) -> Validation:
    for verdict in fields["verdict"]:
        require(verdict in VERDICTS, "a verdict", f"one of {', '.join(VERDICTS)}", verdict)
    table = _table(fields, _VALIDATION, genes).assign(verdict=list(fields["verdict"]))
    return Validation(str(fields["tested_on"]), table)


def _kinetics(fields: Mapping[str, Any], g: Any, h: Any, size: int) -> Kinetics:
    found = np.size(fields["alpha"])
    require(found == size, "The length of alpha", f"{size}, one for each gene", found)
    extensions = {name: fields[name] for name in ("basal", "floor", "unit") if name in fields}
    if "ceiling" in fields:
        extensions["ceiling"] = [np.inf if top is None else top for top in fields["ceiling"]]
    return Kinetics(fields["alpha"], fields["beta"], g, h, **extensions)


def _refit(fields: Mapping[str, Any], size: int) -> Refit:
    kinetics = _kinetics(fields, _dense(fields["g"], size), _dense(fields["h"], size), size)
    return Refit(kinetics, tuple(_stimuli(triples, size) for triples in fields["stimuli"]))


def _stimuli(triples: list[tuple[int, float, float | None]], size: int) -> tuple[Stimulus, ...]:
    found = tuple(
        Stimulus(int(g), float(f), np.inf if t is None else float(t)) for g, f, t in triples
    )
    for gene, factor, until in found:
        valid = 0 <= gene < size and 0 < factor < np.inf and until > 0
        require(
            valid, "a stimulus", "a gene's position, a factor and a time", (gene, factor, until)
        )
    return found


def _dense(orders: list[tuple[int, int, float]], size: int) -> Floats:
    matrix = np.zeros((size, size))
    for target, regulator, order in orders:
        matrix[target, regulator] = order
    return matrix


def _state(values: Any, size: int) -> Floats:
    state = np.array(values, dtype=float)
    if state.shape != (size,) or not (np.isfinite(state) & (state >= 0)).all():
        raise InputError(f"start must hold {size} levels of at least 0, one for each gene")
    return state


def _table(columns: Mapping[str, Any], names: tuple[str, ...], index: list[str]) -> pd.DataFrame:
    return pd.DataFrame({name: np.array(columns[name], dtype=float) for name in names}, index)


def _observed(course: Mapping[str, Any], size: int) -> Observed:
    times = np.array(course["times"], dtype=float)
    if len(times) < 2 or not (np.diff(times) > 0).all():
        raise InputError(f"the times of the course {course['name']} must increase")
    return Observed(
        name=str(course["name"]),
        times=times,
        levels=np.array(course["levels"], dtype=float).reshape(len(times), size),
        start=_state(course["start"], size),
        factors={gene: float(factor) for gene, factor in course["factors"].items()},
        condition=str(course["condition"]),
        stimuli=_stimuli(course["stimuli"], size),
    )
