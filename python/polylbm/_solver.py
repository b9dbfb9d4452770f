"""What fluids and electrolytes have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from threading import get_ident
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from . import _core
from ._progress import Progress
from ._values import whole

if TYPE_CHECKING:
    from ._quantity import Quantity


class Solver(ABC):
    """A fluid or an electrolyte. It is for one thread at a time."""

    # A misspelt attribute, such as `fluid.viscocity = 1`, is then an error.
    __slots__ = ("__weakref__", "_is_split", "_part", "_policies", "_stepper", "_thread", "cells", "dtype")

    def __init__(
        self, native: _core.Fluid | _core.Electrolyte, part: _core.Part, cells: Sequence[int], **policies: object
    ) -> None:
        self._part = part
        self._policies = policies
        self._stepper = _core.Stepper.of(native)
        self._is_split = native.ranks() > 1
        self._thread: int | None = None  # the one that is stepping it
        self.cells = tuple(map(int, cells))
        self.dtype: np.dtype[Any] = np.dtype(np.float64 if part.computes_in_double() else np.float32)

    @abstractmethod
    def _any(self) -> _core.Fluid | _core.Electrolyte: ...

    @property
    @abstractmethod
    def _solid(self) -> "Quantity": ...

    def __reduce__(self) -> NoReturn:
        """`copy.copy` would give a second name to the same solver."""
        raise TypeError("polylbm: a solver cannot be copied or pickled; save a Checkpoint, and load it into another")

    def _claim(self) -> None:
        if self._thread is not None and self._thread != get_ident():
            raise RuntimeError("polylbm: another thread is stepping this solver; wait until it is done")

    def step(self, count: int = 1, *, progress: bool | None = None) -> None:
        """Takes that many steps. Other threads run meanwhile, and Ctrl-C ends it after a whole step.

        A run of over two seconds shows a bar in terminals and notebooks, unless `progress` says otherwise.
        """
        advance(self._stepper, (self,), count, progress)

    @property
    def steps(self) -> int:
        """The number of steps so far."""
        return self._any().steps()

    @property
    def nbytes(self) -> int:
        """The memory that this rank holds on the backend."""
        return self._any().bytes()

    @property
    def local_bounds(self) -> tuple[slice, ...]:
        """The cells that this rank holds, as an index."""
        return tuple(map(slice, *self._any().local_bounds()))[: len(self.cells)]

    def check(self) -> None:
        """Raises RuntimeError, with the first such cell and the likely cause, if the run has blown up."""
        self._any().check()

    def synchronize(self) -> None:
        """Waits until a GPU has done the steps. Reading a quantity waits by itself."""
        self._any().synchronize()

    def _described(self, **values: object) -> str:
        listed = ", ".join(f"{name}={value!r}" for name, value in (values | self._policies).items())
        return f"<{type(self).__name__} {self.cells} at step {self.steps}: {listed}>"


def advance(stepper: _core.Stepper, solvers: Sequence[Solver], count: int, progress: bool | None) -> None:
    count = count if type(count) is int else whole("the number of steps", count)
    native = solvers[0]._any()
    first = native.steps()
    bar = Progress(first, first + count, progress if native.rank() == 0 else False)
    before = reserve(solvers)
    try:
        stepper.advance(count, bar)
    finally:
        release(solvers, before)
        bar.close(native.steps())


def reserve(solvers: Sequence[Solver]) -> list[int | None]:
    """Keeps other threads away from solvers that run without the GIL. A task of a run may step them again."""
    before = []
    for each in solvers:
        each._claim()
        before.append(each._thread)
    for each in solvers:
        each._thread = get_ident()
    return before


def release(solvers: Sequence[Solver], before: list[int | None]) -> None:
    for each in solvers:
        each._thread = before.pop(0)
