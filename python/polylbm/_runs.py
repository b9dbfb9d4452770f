"""Steps of several solvers together, and the time loop."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._electrolyte import Electrolyte
from ._files import Checkpoint
from ._fluid import Fluid
from ._progress import Progress
from ._solver import Solver, advance, release, reserve
from ._suspension import Suspension
from ._values import checked, whole

ORDERS = [
    (Fluid,),
    (Electrolyte,),
    (Fluid, Suspension),
    (Fluid, Electrolyte),
    (Fluid, Suspension, Electrolyte),
]


def stepper_of(members: Sequence[Any]) -> tuple[_core.Stepper, list[Solver]]:
    if not any(len(order) == len(members) and all(map(isinstance, members, order)) for order in ORDERS):
        given = ", ".join(type(each).__name__ for each in members)
        raise ValueError(f"polylbm: ({given}) cannot step; give a fluid, then its suspension, then an electrolyte")
    natives = [each._any() for each in members]
    return _core.Stepper.of(*natives), [each for each in members if isinstance(each, Solver)]


def step(*members: Solver | Suspension | int, count: int = 1, progress: bool | None = None) -> None:
    """Steps a fluid with its suspension, an electrolyte or both, as in `step(fluid, colloids, ions, 100)`.

    The count may be last, or named. Otherwise it is like `Fluid.step`.
    """
    if members and not isinstance(last := members[-1], Solver | Suspension):
        members, count = members[:-1], last
    advance(*stepper_of(members), count, progress)


@dataclass(frozen=True)
class SteadyState:
    """A run is steady once `value()` has changed by at most `tolerance` of itself, in two intervals of `every` steps.

    A value below `scale` counts as that large, so give one if the value may settle at 0.
    """

    value: Callable[[], float]
    tolerance: float = 1e-6
    every: int = 100
    scale: float = 0

    def _native(self) -> tuple[Callable[[], float], float, int, float]:
        return self._measure, self.tolerance, whole("every", self.every), self.scale

    def _measure(self) -> float:
        value = np.asarray(self.value())
        if value.size != 1:
            raise ValueError(f"polylbm: a steady state's value has the shape {value.shape}; it must be one number")
        return float(value.item())


class Outcome(enum.Enum):
    """How a run ended: at its last step, at a steady state, or by SIGTERM after it saved its checkpoint."""

    FINISHED = 0
    STEADY = 1
    INTERRUPTED = 2


def task_of(given: object) -> tuple[int, Any]:
    match given:
        case (every, action) if callable(action):
            return whole("a task's interval", every), action
    raise ValueError(f"polylbm: a task is {given!r}; tasks must be a list of pairs, each an interval and a function")


def simulate(
    *members: Solver | Suspension,
    last_step: int,
    until: SteadyState | None = None,
    tasks: Sequence[tuple[int, Callable[[], object]]] = (),
    checkpoint: Checkpoint | None = None,
    save_every: int | None = None,
    resume: bool = False,
    check_every: int = 1000,
    progress: bool | None = None,
) -> Outcome:
    """Steps solvers, given as for `step`, and attends to them on the way. A run that blows up raises RuntimeError.

    Args:
        last_step: The solver's step count at which it ends, however often it was resumed.
        until: Ends the run early.
        tasks: Pairs of an interval and a function, which runs at its multiples, 0 included.
        checkpoint: It is saved at the end, every `save_every` steps, and on SIGTERM.
        resume: Whether to load the checkpoint first, if it exists.
        check_every: The steps between two calls of `check`.
        progress: Whether to show a bar. By default a run of over two seconds does, in terminals and notebooks.
    """
    stepper, solvers = stepper_of(members)
    last_step, check_every = whole("last_step", last_step), whole("check_every", check_every)
    save_every = None if save_every is None else whole("save_every", save_every)
    goal = None if until is None else checked("until", until, SteadyState)._native()
    actions = [task_of(each) for each in tasks]
    if checkpoint is not None:
        checked("the checkpoint", checkpoint, Checkpoint)
    native = solvers[0]._any()
    bar = Progress(0, last_step, progress if native.rank() == 0 else False)
    before = reserve(solvers)
    try:
        return Outcome(stepper.follow(last_step, goal, actions, checkpoint, save_every, bool(resume), check_every, bar))
    finally:
        release(solvers, before)
        bar.close(native.steps())
