from collections.abc import Callable, Sequence
from typing import final

from regulode.types import Array

__all__ = [
    "Control",
    "CoupledSystem",
    "DecoupledGene",
    "Design",
    "Ranking",
    "__version__",
    "accumulate_lags",
    "joint_step",
    "sample_sparse",
    "search_structures",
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
    timeline: tuple[Array, Array, Array],
    terms: tuple[Array, int, Array, Array, float],
    variants: list[list[float]],
    targets: tuple[Array, Array, list[float], Array, list[int]],
    settings: tuple[int, int, int, float],
    control: Control,
) -> list[Array]: ...

@final
class CoupledSystem:
    def __new__(
        cls, constants: Array, g: list[tuple[int, int, float]], h: list[tuple[int, int, float]]
    ) -> CoupledSystem: ...
    def stimulated(self, stimuli: list[tuple[int, float]]) -> CoupledSystem: ...
    def run(
        self, start: list[float], factors: list[float], times: list[float] | None, control: Control
    ) -> tuple[Array, tuple[str, int] | None]: ...

def write_rows(
    write: Callable[[bytes], object],
    columns: Sequence[tuple[str, Array | tuple[list[str], Array]]],
    end: str,
    count: int,
) -> None: ...

@final
class Ranking:
    def __new__(
        cls, scores: Array, hits: Array, pairs: int, true_edges: int, sizes: Array | None = None
    ) -> Ranking: ...
    def average_precision(self) -> float: ...
    def interpolated_precision(self) -> float: ...
    def auroc(self) -> float: ...
    def chance(self) -> float: ...
    def early_precision(self) -> float: ...
    def confusion(self, top: int) -> tuple[float, float, float, float]: ...
    def marks(self) -> tuple[list[int], list[int]]: ...

@final
class DecoupledGene:
    def __new__(
        cls,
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
        self, settings: dict[str, float], seed: int, key: int, share: float, control: Control
    ) -> tuple[list[float], float]: ...

def accumulate_lags(points: Array, lengths: list[int], lags: int, decay: float) -> Array: ...

@final
class Design:
    def __new__(cls, features: Array) -> Design: ...
    def boost(
        self,
        responses: Array,
        own: list[int],
        settings: object,
        seed: int,
        control: Control,
    ) -> tuple[Array, Array]: ...

def joint_step(
    structure: list[list[int]],
    courses: list[Array],
    steady: list[Array],
    penalty: tuple[Array, Array, Array],
    control: Control,
) -> tuple[Array, float]: ...
def search_structures(
    design: tuple[list[list[float]], int, Array, Array, int],
    targets: tuple[Array, Array, float, Array, Array, Array, Array],
    firsts: Array,
    settings: tuple[list[tuple[float, float, float, float]], int, float, int],
    control: Control,
) -> tuple[Array, Array]: ...
