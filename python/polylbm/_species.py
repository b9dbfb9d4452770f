"""An electrolyte's species, and what its boundaries do. Charge is in units of the elementary one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from . import _core
from ._quantity import Quantity
from ._values import VaryingNumber, VaryingVector, checked, varying_number, varying_vector

if TYPE_CHECKING:
    from ._electrolyte import Electrolyte


class Species:
    """One species of an electrolyte, with the options that it was added with."""

    __slots__ = ("_ions", "id")

    def __init__(self, ions: Electrolyte, id: int) -> None:
        self._ions = ions
        self.id = id

    @property
    def name(self) -> str:
        """Its name in messages and files."""
        return self._options()[0]

    @property
    def diffusion(self) -> float:
        """Its diffusion constant, in cells² a step."""
        return self._options()[1]

    @property
    def valency(self) -> float:
        """Its charge."""
        return self._options()[2]

    @property
    def density(self) -> Quantity:
        """The number of particles in a cell. It is 0 in closed cells."""
        return Quantity(self._ions, "density", self.id)

    @density.setter
    def density(self, value: ArrayLike) -> None:
        self.density[...] = value

    @property
    def flux(self) -> Quantity:
        """The particles that the next step moves through a unit of area, as a vector. It is read-only."""
        return Quantity(self._ions, "flux", self.id)

    @property
    def link_fluxes(self) -> Quantity:
        """The particles that the next step moves along each link. It is read-only."""
        return Quantity(self._ions, "link_fluxes", self.id)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Species) and (self._ions, self.id) == (other._ions, other.id)

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<Species {self.name!r}: diffusion={self.diffusion}, valency={self.valency}>"

    def _options(self) -> tuple[str, float, float, float, bool, bool, bool, bool]:
        return self._ions._any().options_of(self.id).values()


def id_in(ions: Electrolyte, species: Species) -> int:
    if checked("the species", species, Species)._ions is not ions:
        raise ValueError(f"polylbm: the species {species.name!r} belongs to another electrolyte")
    return species.id


@dataclass(frozen=True)
class Boundary:
    """Names a boundary of one electrolyte, until it is removed. Boundaries are numbered from 1."""

    id: int


@dataclass(frozen=True)
class NoFlux:
    """Closed to one species or, if none is named, a solid."""

    species: Species | None = None

    def _native(self, ions: Electrolyte) -> _core.BoundaryCondition:
        if self.species is None:
            return _core.BoundaryCondition.solid()
        return _core.BoundaryCondition.no_flux(id_in(ions, self.species))


@dataclass(frozen=True)
class FixedFlux:
    """Closed, except that it sends this flux vector, in particles a face and step, through its surface."""

    species: Species
    flux: VaryingVector

    def _native(self, ions: Electrolyte) -> _core.BoundaryCondition:
        return _core.BoundaryCondition.fixed_flux(id_in(ions, self.species), varying_vector("the flux", self.flux))


@dataclass(frozen=True)
class FixedDensity:
    """Open, and reset to this many particles a cell after each step."""

    species: Species
    density: VaryingNumber

    def _native(self, ions: Electrolyte) -> _core.BoundaryCondition:
        return _core.BoundaryCondition.fixed_density(id_in(ions, self.species), varying_number(self.density))


@dataclass(frozen=True)
class SurfaceCharge:
    """A solid with a charge on each wetted face, and a `total` that they share on top of that."""

    per_face: VaryingNumber = 0
    total: float = 0

    def _native(self, ions: Electrolyte) -> _core.BoundaryCondition:
        return _core.BoundaryCondition.surface_charge(varying_number(self.per_face), self.total)


@dataclass(frozen=True)
class VolumeCharge:
    """A solid, or if `permeable` a gel, with a charge in each cell."""

    per_cell: VaryingNumber
    permeable: bool = False

    def _native(self, ions: Electrolyte) -> _core.BoundaryCondition:
        return _core.BoundaryCondition.volume_charge(varying_number(self.per_cell), bool(self.permeable))


@dataclass(frozen=True)
class Electrode:
    """A solid whose faces are held at a potential, which is an energy for each elementary charge."""

    potential: VaryingNumber

    def _native(self, ions: Electrolyte) -> _core.BoundaryCondition:
        return _core.BoundaryCondition.electrode(varying_number(self.potential))
