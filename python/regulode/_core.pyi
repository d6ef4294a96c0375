from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypedDict, final, type_check_only

from regulode.types import Array

__all__ = [
    "Control",
    "CoupledSystem",
    "DecoupledGene",
    "Design",
    "Linearisation",
    "Ranking",
    "__version__",
    "accumulate_lags",
    "read_columns",
    "sample_sparse",
    "search_structures",
    "share_likelihoods",
    "shares_without_each",
    "simd_levels",
    "write_rows",
]

__version__: str

def simd_levels() -> list[str]: ...

@final
class Control:
    def __new__(cls, threads: int) -> Control: ...
    def advance(self, targets: float) -> None: ...
    def cancel(self) -> None: ...
    @property
    def done(self) -> float: ...

def sample_sparse(
    *,
    timeline: object,
    terms: object,
    variants: Sequence[object],
    targets: object,
    settings: object,
    control: Control,
) -> dict[str, Array]: ...
def share_likelihoods(*, factors: Array, shares: list[float]) -> Array: ...
def shares_without_each(
    *, factors: Array, shares: list[float], posterior: Array, power: float
) -> Array: ...

@final
class CoupledSystem:
    def __new__(
        cls, *, constants: object, g: list[tuple[int, int, float]], h: list[tuple[int, int, float]]
    ) -> CoupledSystem: ...
    def stimulated(self, stimuli: list[tuple[int, float]]) -> CoupledSystem: ...
    def run(
        self,
        *,
        start: list[float],
        factors: list[float],
        course: object,
        control: Control | None,
    ) -> tuple[Array, tuple[str, int] | None]: ...

def read_columns(
    *, pieces: Iterable[bytes], delimiter: int, kinds: Sequence[str]
) -> list[Array | dict[str, Any] | None] | None: ...
def write_rows(
    *,
    write: Callable[[bytes], object],
    prefixes: Sequence[str],
    columns: Sequence[object],
    end: str,
    count: int,
    threads: int,
) -> None: ...

@final
class Ranking:
    def __new__(
        cls, *, scores: Array, hits: Array, pairs: int, true_edges: int, sizes: Array | None = None
    ) -> Ranking: ...
    def average_precision(self) -> float: ...
    def interpolated_precision(self) -> float: ...
    def auroc(self) -> float: ...
    def chance(self) -> float: ...
    def early_precision(self) -> float: ...
    def confusion(self, top: int) -> dict[str, float]: ...
    def marks(self) -> dict[str, Array]: ...

@final
class DecoupledGene:
    def __new__(
        cls,
        *,
        times: list[list[float]],
        steps: int,
        target: list[float],
        regulators: list[list[float]],
        dose: list[float],
        regulated_degradation: bool,
    ) -> DecoupledGene: ...
    @property
    def parameters(self) -> int: ...
    def errors(self, candidates: Array, control: Control) -> Array: ...
    def predict(self, parameters: list[float], control: Control) -> list[float]: ...
    def evolve(
        self, *, settings: dict[str, float], seed: int, key: int, share: float, control: Control
    ) -> dict[str, Any]: ...

def accumulate_lags(*, points: Array, lengths: list[int], lags: int, decay: float) -> Array: ...

@final
class Design:
    def __new__(cls, features: Array) -> Design: ...
    def boost(
        self,
        *,
        responses: Array,
        own: list[int],
        settings: object,
        seed: int,
        control: Control,
    ) -> Array: ...

@type_check_only
class _Equations(TypedDict):
    values: Array
    inputs: Array
    floors: Array

@type_check_only
class _Path(TypedDict):
    times: Sequence[Array]
    levels: Array
    gains: Array
    anchors: Array
    doses: Array
    stimuli: Array
    weights: Array

@final
class Linearisation:
    def __new__(cls, *, equations: _Equations, path: _Path) -> Linearisation: ...
    def response(self, change: Array) -> Array: ...
    def step(
        self, *, residuals: Array, precision: Array, pull: Array, at_bound: Array, control: Control
    ) -> tuple[Array, float]: ...

@type_check_only
class _Shared(TypedDict):
    times: Sequence[Array]
    steps: int
    positions: Array
    inputs: Array
    genes: int
    shift: float

@type_check_only
class _Targets(TypedDict):
    gene: Sequence[int]
    observed: Array
    weights: Array
    doses: Array
    inputs: Array
    signs: Array
    costs: Array
    effective_rows: Array
    least_variance: Array
    least_saturation: Array

@type_check_only
class _Limits(TypedDict):
    priors: Sequence[object]
    max_regulators: int
    min_order: float
    tries: int

def search_structures(
    *, shared: _Shared, targets: _Targets, firsts: Array, settings: _Limits, control: Control
) -> tuple[Array, Array]: ...
