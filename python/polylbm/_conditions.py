"""What walls, openings and the shear plane do to a fluid. All is in lattice units."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from . import _core
from ._values import VaryingVector, varying_vector


@dataclass(frozen=True)
class Wall:
    """Names a wall of one fluid, until it is removed. Walls and openings are numbered together, from 1."""

    id: int


@dataclass(frozen=True)
class Opening:
    """Names an opening in the same way."""

    id: int


@dataclass(frozen=True)
class Inflow:
    """Fluid enters or leaves at this velocity: a vector, or a function of x, y and z."""

    velocity: VaryingVector

    def _native(self) -> _core.OpeningCondition:
        return _core.OpeningCondition.inflow(varying_vector("the inflow's velocity", self.velocity))


@dataclass(frozen=True)
class FixedPressure:
    """Holds the pressure at density/3, by default with the fluid's first density. It reflects sound."""

    density: float | None = None

    def _native(self) -> _core.OpeningCondition:
        return _core.OpeningCondition.fixed_pressure(self.density)


@dataclass(frozen=True)
class Outflow:
    """Lets sound and vortices leave, and holds the pressure density/3 only on average."""

    density: float | None = None

    def _native(self) -> _core.OpeningCondition:
        return _core.OpeningCondition.outflow(self.density)


class ShearState(NamedTuple):
    """The shift of the box's image above it, in cells, and its velocity. As a protocol it holds both."""

    offset: float
    velocity: float

    def _native(self) -> _core.ShearProtocol:
        return _core.ShearProtocol.held(self.offset, self.velocity)


@dataclass(frozen=True)
class SteadyShear:
    """The offset grows by `velocity` in each step. If it is left out, it goes on from the present one."""

    velocity: float
    offset: float | None = None

    def _native(self) -> _core.ShearProtocol:
        return _core.ShearProtocol.steady(self.velocity, self.offset)


@dataclass(frozen=True)
class OscillatingShear:
    """The offset is `offset + amplitude * sin(2 pi t / period)`, in cells and steps."""

    amplitude: float
    period: float
    offset: float | None = None

    def _native(self) -> _core.ShearProtocol:
        return _core.ShearProtocol.oscillating(self.amplitude, self.period, self.offset)
