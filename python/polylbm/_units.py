"""Physical units, and whether a set-up in them is safe."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any, Protocol, overload

from numpy.typing import ArrayLike

from . import _core
from ._parts.policy import spell
from ._values import Array, numbers, vector


@dataclass(frozen=True)
class Dimension:
    """The powers of length, time, mass and charge in a physical value."""

    length: float = 0
    time: float = 0
    mass: float = 0
    charge: float = 0

    @staticmethod
    def reaction_rate(order: float) -> Dimension:
        """That of a reaction whose orders add up to `order`."""
        return Dimension(*_core.reaction_rate(order).powers)


class Dimensioned(Protocol):
    @property
    def dimension(self) -> Dimension: ...


_NAMED = _core.named_dimensions()


class si:
    """Constants in SI units. `avogadro` is also the number of particles in a cubic metre at one millimolar."""

    elementary_charge: float = _core.elementary_charge
    boltzmann: float = _core.boltzmann
    avogadro: float = _core.avogadro
    vacuum_permittivity: float = _core.vacuum_permittivity


@dataclass(frozen=True)
class Units:
    """The lattice's units, measured in yours. The default is lattice units.

    `density` is what a lattice density of 1 stands for, and `charge` is the elementary one. The methods take a
    dimension's name such as "viscosity", a `Dimension`, or a quantity such as `fluid.velocity`.
    """

    cell_size: float = 1
    time_step: float = 1
    density: float = 1
    charge: float = 1

    @staticmethod
    def si(cell_size: float, time_step: float, density: float) -> Units:
        """For metres, seconds, kilograms and coulombs."""
        return Units(cell_size, time_step, density, _core.elementary_charge)

    @property
    def _native(self) -> _core.Units:
        return _core.Units(self.cell_size, self.time_step, self.density, self.charge)

    def of(self, what: str | Dimension | Dimensioned) -> float:
        """What a lattice value of 1 stands for."""
        if not isinstance(what, str):
            return self._native.of(_core.Dimension(*astuple(what if isinstance(what, Dimension) else what.dimension)))
        if what not in _NAMED:
            raise ValueError(f"polylbm: the dimension '{what}' is unknown; it must be one of {', '.join(_NAMED)}")
        return self._native.of(_NAMED[what])

    @overload
    def to_lattice(self, what: str | Dimension | Dimensioned, value: float) -> float: ...
    @overload
    def to_lattice(self, what: str | Dimension | Dimensioned, value: Sequence[Any] | Array) -> Array: ...
    def to_lattice(self, what: str | Dimension | Dimensioned, value: Any) -> Any:
        """A number or an array in lattice units."""
        return scaled(value, 1 / self.of(what))

    @overload
    def from_lattice(self, what: str | Dimension | Dimensioned, value: float) -> float: ...
    @overload
    def from_lattice(self, what: str | Dimension | Dimensioned, value: Sequence[Any] | Array) -> Array: ...
    def from_lattice(self, what: str | Dimension | Dimensioned, value: Any) -> Any:
        """A number or an array in your units. The result is in double, since float32 may not hold it."""
        return scaled(value, self.of(what))

    def cells(self, *lengths: float) -> tuple[int, ...]:
        """The number of cells in each length, which must be whole."""
        return tuple(self._native.cells(length) for length in lengths)


LATTICE = Units()


def scaled(value: Any, factor: float) -> Any:
    product = numbers(value).astype(float) * factor
    return product if product.ndim else float(product)


@dataclass(frozen=True)
class Assessment:
    """The relaxation time is in steps, the Debye length in cells, and the largest time step in your units.

    `unsafe` says what is past a limit, each with its remedy.
    """

    mach_number: float
    relaxation_time: float
    debye_length: float
    largest_time_step: float
    unsafe: list[str]

    @property
    def safe(self) -> bool:
        """Whether nothing is past a limit."""
        return not self.unsafe


def species_options(
    name: str = "",
    diffusion: float = 0,
    valency: float = 0,
    density: float = 0,
    advection: bool = True,
    friction: bool = True,
    noise: bool = False,
    blocked_by_walls: bool = True,
) -> _core.SpeciesOptions:
    switches = bool(advection), bool(friction), bool(noise), bool(blocked_by_walls)
    return _core.SpeciesOptions(name, diffusion, valency, density, *switches)


def assess(
    units: Units,
    *,
    viscosity: float,
    speed: float = 0,
    kT: float = 0,
    thermal: bool = False,
    permittivity: float = 0,
    external_field: ArrayLike = (0, 0, 0),
    species: Sequence[Mapping[str, Any]] = (),
    links: str = "d3q27",
    scheme: str = "second_order_central",
) -> Assessment:
    """Judges a problem in your units before anything is built. Give the highest speed and densities that you expect.

    Each of `species` holds the arguments of `Electrolyte.add_species`.
    """
    velocities = int(spell("links", links).name.removeprefix("d3q"))
    is_central = spell("scheme", scheme).name.endswith("central")
    field = vector("external_field", external_field)
    solutes = [species_options(**each) for each in species]
    return Assessment(
        *_core.assess(
            units._native, velocities, is_central, viscosity, speed, kT, thermal, permittivity, field, solutes
        )
    )
