from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._loading import communicator_of, load
from ._parts import recipes
from ._parts.policy import Policy, as_policy
from ._quantity import Quantity, QuantityAttribute
from ._shapes import ShapeLike, native_shape
from ._solver import Solver
from ._species import Boundary, Electrode, FixedDensity, FixedFlux, NoFlux, Species, SurfaceCharge, VolumeCharge, id_in
from ._units import species_options
from ._values import Array, Axis, axis_index, checked, frozen, indices, seed_from, vector, whole

Condition: TypeAlias = NoFlux | FixedFlux | FixedDensity | SurfaceCharge | VolumeCharge | Electrode


def id_of(boundary: Boundary) -> int:
    return checked("the boundary", boundary, Boundary).id


class Electrolyte(Solver):
    """Dissolved species that diffuse, migrate, are carried by a flow, fluctuate and react.

    All is in lattice units, with charge in units of the elementary one. `step(fluid, ions)` couples it to a fluid.

    Args:
        cells: Their number along each axis; that of the fluid, if there is one.
        kT: The temperature. Charged species need it, and so do species that push a fluid.
        permittivity: It is needed once there are charges. The Bjerrum length is 1/(4 pi permittivity kT) cells.
        external_field: The force on an elementary charge.
        seed: The key of the noise.
        fitted_walls: Whether the links beside a staircase conduct as well as those in the bulk.
        links: "d3q7", "d3q19" or "d3q27".
        precision: "float" or "double".
        scheme: "central", "scharfetter_gummel" or a `Policy`. The prefix "second_order_" stops numerical diffusion.
        poisson: "iterative_poisson", "fft_poisson", "no_poisson" or a `Policy`.
        backend: "cpu" or "gpu".
        comm: An mpi4py communicator or a `Communicator`, among whose ranks the box is split.
    """

    __slots__ = ("_native",)

    potential = QuantityAttribute("The energy of an elementary charge, without the external field's part.")
    electric_field = QuantityAttribute("The force on an elementary charge, with the external field. It is read-only.")
    charge_density = QuantityAttribute("The charge in a cell, of ions, solids, bodies and points. It is read-only.")
    permittivity = QuantityAttribute("That of each cell. Writing it needs the iterative Poisson solver.")
    solvent_velocity = QuantityAttribute("The flow that carries the species. A coupled step overwrites it.")
    is_solid = QuantityAttribute("True in solid boundaries and a coupled fluid's walls. It is read-only.")
    open_fraction = QuantityAttribute("The part of a cell that solids, walls and bodies leave. It is read-only.")

    def __init__(
        self,
        cells: Sequence[int],
        *,
        kT: float = 0,
        permittivity: float = 0,
        external_field: ArrayLike = (0, 0, 0),
        seed: int = 0,
        fitted_walls: bool = False,
        links: str = "d3q27",
        precision: str = "double",
        scheme: str | Policy = "second_order_central",
        poisson: str | Policy = "iterative_poisson",
        backend: str = "cpu",
        comm: Any = None,
    ) -> None:
        size, field = indices("cells", cells, 1), vector("external_field", external_field)
        part = load(recipes.electrolyte(links, precision, scheme, poisson, backend))
        constants = as_policy(scheme).constants, as_policy(poisson).constants
        self._native = _core.Electrolyte.make(
            part, communicator_of(comm), *constants, size, kT, permittivity, field, seed_from(seed), bool(fitted_walls)
        )
        policies = {"links": links, "precision": precision, "scheme": scheme, "poisson": poisson}
        super().__init__(self._native, part, cells, **policies, backend=backend)

    def _any(self) -> _core.Electrolyte:
        self._claim()
        return self._native

    @property
    def _solid(self) -> Quantity:
        return self.is_solid

    def __repr__(self) -> str:
        return self._described(species=[each.name for each in self.species], kT=self.kT)

    @property
    def kT(self) -> float:
        """The temperature, as an energy."""
        return self._any().kT()

    @property
    def external_field(self) -> Array:
        """The force on an elementary charge. Assign a whole vector to change it."""
        return frozen(np.array(self._any().external_field()))

    @external_field.setter
    def external_field(self, value: ArrayLike) -> None:
        self._any().set_external_field(vector("external_field", value))

    @property
    def poisson_iterations(self) -> int:
        """How many iterations the last solution took, if the solver iterates."""
        return self._any().poisson_iterations()

    @property
    def species(self) -> list[Species]:
        """All species, in the order of adding."""
        return [Species(self, k + 1) for k in range(self._any().count_species())]

    def add_species(
        self,
        name: str,
        diffusion: float,
        valency: float = 0,
        density: float = 0,
        *,
        advection: bool = True,
        friction: bool = True,
        noise: bool = False,
        blocked_by_walls: bool = True,
    ) -> Species:
        """`diffusion` is in cells² a step, and `density` is the number of particles in each cell at the start.

        The switches say whether the flow carries it, whether it pushes the fluid, whether it fluctuates, and whether
        the fluid's walls stop it.
        """
        given = species_options(name, diffusion, valency, density, advection, friction, noise, blocked_by_walls)
        return Species(self, self._any().add_species(given))

    def add_boundary(self, shape: ShapeLike, condition: Condition) -> Boundary:
        """Cells that it closes lose their ions. It does not stop the fluid; give the shape to `add_wall` for that."""
        rule = self._rule_of(condition)
        return Boundary(self._any().add_boundary(native_shape(shape, self.cells), rule))

    def set_boundary(self, boundary: Boundary, condition: Condition) -> None:
        """Gives the boundary another condition, such as a new voltage."""
        self._any().set_boundary(id_of(boundary), self._rule_of(condition))

    def remove_boundary(self, boundary: Boundary) -> None:
        """Cells that it opens are empty."""
        self._any().remove_boundary(id_of(boundary))

    def force_on(self, boundary: Boundary) -> Array:
        """The electric force on its charges, and on its faces where the permittivity jumps."""
        return np.array(self._any().force_on(id_of(boundary)))

    def osmotic_force_on(self, boundary: Boundary) -> Array:
        """The force that the ions press on it with."""
        return np.array(self._any().osmotic_force_on(id_of(boundary)))

    def charge_on(self, boundary: Boundary) -> float:
        """Its fixed charge, or what is induced on it if it is an electrode."""
        return self._any().charge_on(id_of(boundary))

    def add_reaction(
        self, rate: float, reactants: Sequence[tuple[Species, float, float]], where: ShapeLike | None = None
    ) -> None:
        """Each reactant is a species, its stoichiometry and its order.

        In each step and cell R is `rate` times the product of density**order, and each gains stoichiometry times R.
        """
        listed = [(id_in(self, species), stoichiometry, order) for species, stoichiometry, order in reactants]
        self._any().add_reaction(rate, listed, None if where is None else native_shape(where, self.cells))

    def current(self, axis: Axis, coordinate: int) -> float:
        """The charge that the next step moves up the axis, through the lower faces of the cells at a coordinate."""
        return self._any().current(axis_index(axis), whole("coordinate", coordinate))

    def _rule_of(self, condition: Condition) -> _core.BoundaryCondition:
        return checked("the condition", condition, Condition)._native(self)
