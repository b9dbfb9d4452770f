from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._conditions import FixedPressure, Inflow, Opening, OscillatingShear, Outflow, ShearState, SteadyShear, Wall
from ._loading import communicator_of, load
from ._parts import recipes
from ._parts.policy import Policy, as_policy
from ._quantity import Quantity, QuantityAttribute
from ._shapes import ShapeLike, native_shape
from ._solver import Solver
from ._values import Array, Axis, VaryingVector, axis_index, checked, frozen, indices, seed_from, varying_vector, vector

ShearFunction: TypeAlias = Callable[[float], tuple[float, float]]
OpeningCondition: TypeAlias = Inflow | FixedPressure | Outflow


def id_of_wall(wall: Wall) -> int:
    return checked("the wall", wall, Wall).id


def id_of_opening(opening: Opening) -> int:
    return checked("the opening", opening, Opening).id


def native_condition(condition: OpeningCondition) -> _core.OpeningCondition:
    return checked("the condition", condition, OpeningCondition)._native()


class Fluid(Solver):
    """A lattice-Boltzmann fluid in a box that is periodic until walls close it.

    All is in lattice units, in which the cell size and the time step are 1. A call that raises on bad input has
    changed nothing.

    Args:
        cells: Their number along x, y and z, or along x and y.
        viscosity: The kinematic one, in cells² a step. Keep it between 0.01 and 1.
        density: The mass of a cell at the start.
        body_force: The force on each cell.
        kT: The temperature. It needs a thermal collision.
        seed: The key of the noise.
        stencil: "d2q9", "d3q19", "d3q27" or a `Policy`.
        precision: "float", "double", "float16_float" or "float_double".
        collision: "bgk", "trt", "mrt", "regularized" or a `Policy`. The prefix "thermal_" adds noise, and
            "ghost_free_" fits a collision for the storage of moments.
        backend: "cpu" or "gpu".
        storage: "populations" or "moments".
        compact: Whether moments on a GPU take 5/8 of the memory.
        comm: An mpi4py communicator or a `Communicator`, among whose ranks the box is split.
    """

    __slots__ = ("_bodies", "_native", "_protocol")

    populations = QuantityAttribute("The populations f_i, after streaming and before the next collision.")
    density = QuantityAttribute("The mass of a cell. Writing it drops the cell's non-equilibrium part.")
    velocity = QuantityAttribute("In cells a step; in a wall, the wall's. Writing it keeps the density.")
    momentum_density = QuantityAttribute("The density times the velocity.")
    pressure = QuantityAttribute("A third of the density's excess over the first one. It is read-only.")
    pressure_tensor = QuantityAttribute("The physical momentum flux. It is read-only.")
    raw_pressure_tensor = QuantityAttribute("The second moment of the populations. It is read-only.")
    lasting_force = QuantityAttribute("A force on the cell that acts in every step.")
    queued_force = QuantityAttribute("A force on the cell that acts in the next step only.")
    applied_force = QuantityAttribute("The whole force of the last step.")
    is_wall = QuantityAttribute("True in walls, openings and bodies. Its sum counts them. It is read-only.")

    def __init__(
        self,
        cells: Sequence[int],
        viscosity: float,
        *,
        density: float = 1,
        body_force: ArrayLike = (0, 0, 0),
        kT: float = 0,
        seed: int = 0,
        stencil: str | Policy = "d3q19",
        precision: str = "float",
        collision: str | Policy = "trt",
        backend: str = "cpu",
        storage: str = "populations",
        compact: bool = False,
        comm: Any = None,
    ) -> None:
        size, force = indices("cells", cells, 1), vector("body_force", body_force)
        part = load(recipes.fluid(stencil, precision, collision, backend, storage))
        constants = as_policy(collision).constants
        self._native = _core.Fluid.make(
            part, communicator_of(comm), constants, size, viscosity, density, force, kT, seed_from(seed), bool(compact)
        )
        self._bodies: _core.Suspension | None = None
        self._protocol: ShearFunction | None = None
        policies = {"stencil": stencil, "precision": precision, "collision": collision}
        super().__init__(self._native, part, cells, **policies, backend=backend, storage=storage)

    def _any(self) -> _core.Fluid:
        if self._thread is not None:
            self._claim()
        return self._native

    @property
    def _solid(self) -> Quantity:
        return self.is_wall

    def __repr__(self) -> str:
        return self._described(viscosity=self.viscosity)

    @property
    def viscosity(self) -> float:
        """The kinematic viscosity. A new one acts from the next step on."""
        return self._any().viscosity()

    @viscosity.setter
    def viscosity(self, value: float) -> None:
        self._any().set_viscosity(value)

    @property
    def kT(self) -> float:
        """The temperature, as an energy."""
        return self._any().kT()

    @kT.setter
    def kT(self, value: float) -> None:
        self._any().set_kT(value)

    @property
    def body_force(self) -> Array:
        """The force on each cell. Assign a whole vector to change it."""
        return frozen(np.array(self._any().body_force()))

    @body_force.setter
    def body_force(self, value: ArrayLike) -> None:
        self._any().set_body_force(vector("body_force", value))

    def remove_flicker(self) -> None:
        """Removes the momentum that alternates from cell to cell and from step to step, which nothing damps."""
        self._any().remove_flicker()

    def add_wall(self, shape: ShapeLike, velocity: VaryingVector = (0, 0, 0), *, slip: float | None = None) -> Wall:
        """Makes a wall of a shape, of an array that is not 0 in the solid, or of a function of x, y and z.

        `velocity` is a vector, or a function of x, y and z. `slip` is a slip length in cells, for walls along the axes.
        Where walls and openings overlap, the later one owns the cell.
        """
        solid, motion = native_shape(shape, self.cells), varying_vector("the wall's velocity", velocity)
        if slip is None:
            return Wall(self._any().add_wall(solid, motion))
        return Wall(self._any().add_slip_wall(solid, slip, motion))

    def set_wall_velocity(self, wall: Wall, velocity: VaryingVector) -> None:
        """Only the wall's surface moves; it keeps its cells."""
        self._any().set_wall_velocity(id_of_wall(wall), varying_vector("the wall's velocity", velocity))

    def remove_wall(self, wall: Wall) -> None:
        """Its cells become fluid, with the first density and the wall's velocity."""
        self._any().remove_wall(id_of_wall(wall))

    def force_on(self, wall: Wall) -> Array:
        """The momentum that the wall took from the fluid in the last step, pressure included."""
        return np.array(self._any().force_on(id_of_wall(wall), False))

    def torque_on(self, wall: Wall, about: ArrayLike) -> Array:
        """The torque of that force about a point."""
        return np.array(self._any().torque_on(id_of_wall(wall), vector("about", about), False))

    def gauge_force_on(self, wall: Wall) -> Array:
        """The force without the resting fluid's pressure, which does not cancel on a wall that is wetted in part."""
        return np.array(self._any().force_on(id_of_wall(wall), True))

    def gauge_torque_on(self, wall: Wall, about: ArrayLike) -> Array:
        """The torque without the resting fluid's pressure."""
        return np.array(self._any().torque_on(id_of_wall(wall), vector("about", about), True))

    def add_opening(self, shape: ShapeLike, condition: OpeningCondition) -> Opening:
        """The shape's cells leave the fluid, and the condition holds on the faces between. Add it after the walls."""
        rule = native_condition(condition)
        return Opening(self._any().add_opening(native_shape(shape, self.cells), rule))

    def set_opening(self, opening: Opening, condition: OpeningCondition) -> None:
        """Changes the condition, in every step if you like."""
        self._any().set_opening(id_of_opening(opening), native_condition(condition))

    def remove_opening(self, opening: Opening) -> None:
        """Its cells become fluid."""
        self._any().remove_opening(id_of_opening(opening))

    def flow_through(self, opening: Opening) -> float:
        """The mass that left the fluid there in the last step. It is negative where fluid enters."""
        return self._any().flow_through(id_of_opening(opening))

    def set_shear(
        self,
        protocol: SteadyShear | OscillatingShear | ShearState | ShearFunction,
        flow: Axis = "x",
        normal: Axis = "y",
    ) -> None:
        """Starts or changes Lees-Edwards shear. A function maps the steps since now to an offset and a velocity."""
        axes = axis_index(flow), axis_index(normal)
        if not callable(protocol):
            checked("the protocol", protocol, SteadyShear | OscillatingShear | ShearState)
            return self._any().set_shear(*axes, protocol._native())
        # The collector cannot see into the library, so that holds the function only weakly.
        earlier, self._protocol = self._protocol, protocol
        owner = weakref.proxy(self)
        try:
            self._any().set_shear(
                *axes, _core.ShearProtocol.function(lambda t: vector("the shear", owner._protocol(t))[:2])
            )
        except BaseException:
            self._protocol = earlier
            raise

    def stop_shear(self) -> None:
        """The box is plainly periodic again, with no offset."""
        self._any().stop_shear()

    @property
    def shear(self) -> ShearState:
        """The offset and the velocity that the last step used."""
        return ShearState(*self._any().shear())
