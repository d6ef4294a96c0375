from typing import final

from regulode.arrays import Array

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
    def run(
        self, start: list[float], factors: list[float], times: list[float] | None, control: Control
    ) -> tuple[Array, tuple[str, int] | None]: ...
