"""Rigid bodies that move and turn with a fluid. All is in lattice units."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import DeviceArray, borrow, stays_on_backend, written_to
from ._fluid import Fluid
from ._particles import finish
from ._quantity import ReadByIndex
from ._shapes import Cylinder, Ellipsoid, Sphere
from ._values import Array, checked, frozen, numbers, vector


@dataclass(frozen=True)
class Body:
    """Names a body of one suspension, until it is removed. Bodies are numbered from 1."""

    id: int


def id_of(body: Body) -> int:
    return checked("the body", body, Body).id


@dataclass(frozen=True)
class Squirmer:
    """The surface slips by b1 sin t + b2 sin t cos t, where t is the angle from `direction`.

    A sphere then swims at 2 b1/3 cells a step, and a disc at b1/2. A negative b2 makes a pusher.
    """

    b1: float
    b2: float = 0
    direction: ArrayLike = (1, 0, 0)


class BodyQuantity(ReadByIndex):
    """A vector for each body, in the order of adding. Index it with a `Body`, or as an array of shape (bodies, 3)."""

    def __init__(self, bodies: Suspension, which: _core.BodyValue, is_writable: bool) -> None:
        self._bodies, self._which, self._is_writable = bodies, which, is_writable

    def __len__(self) -> int:
        return len(self._bodies)

    def __repr__(self) -> str:
        return f"<{self._which.name} of {len(self)} bodies; index it with [...] for its values>"

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Body):
            return np.array(self._bodies._any().get_one(self._which, key.id))
        return self.read(np.empty((len(self), 3)))[key]

    def read(self, out: Any = None) -> Any:
        """Fills an array of yours, on the host or the GPU, and returns it. By default that is a new `DeviceArray`."""
        fluid = self._bodies.fluid
        out = DeviceArray(fluid._part, (len(self), 3), np.float64) if out is None else out
        results = written_to("results", out, fluid._part)
        self._bodies._any().get_all(self._which, results)
        finish(fluid)
        return out

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self._is_writable:
            raise ValueError(f"polylbm: a body's {self._which.name} is read-only")
        native, fluid = self._bodies._any(), self._bodies.fluid
        if isinstance(key, Body):
            return native.set_one(self._which, key.id, vector(self._which.name, value))
        if stays_on_backend(value):
            if not (key is ... or (isinstance(key, slice) and key == slice(None))):
                raise IndexError("polylbm: an array on the device is assigned to all bodies at once; index with [...]")
            given = borrow("values", value, fluid._part)
        else:
            values = self[...]
            values[key] = numbers(value)
            given = _core.Array(values, False)
        native.set_all(self._which, given)
        finish(fluid)


class BodyAttribute:
    def __init__(self, description: str, is_writable: bool = True) -> None:
        self.__doc__, self._is_writable = description, is_writable

    def __set_name__(self, owner: type, name: str) -> None:
        self._which = _core.BodyValue[name]

    def __get__(self, bodies: Any, owner: type | None = None) -> BodyQuantity:
        return self if bodies is None else BodyQuantity(bodies, self._which, self._is_writable)  # type: ignore[return-value]

    def __set__(self, bodies: Any, value: ArrayLike) -> None:
        self.__get__(bodies)[...] = value


class Suspension:
    """A fluid's free bodies. Step them with `step(fluid, suspension)`. They stay in the fluid until `close`.

    Args:
        fluid: It can have one suspension at a time.
        gravity: An acceleration, which acts on each body's mass less that of the fluid in its place.
        balance_forces: Spreads the opposite of the bodies' weights over a periodic box, so that they can settle.
        repulsion: The range of the short repulsion, in radii. 0 switches it off.
        lubrication: Whether the friction that the lattice misses in narrow gaps is added.
    """

    __slots__ = ("__weakref__", "_native", "fluid")

    position = BodyAttribute("The centre, in cells. It is never folded into the box.")
    velocity = BodyAttribute("In cells a step.")
    angular_velocity = BodyAttribute("In radians a step.")
    external_force = BodyAttribute("A force of yours, which acts in every step.")
    external_torque = BodyAttribute("A torque of yours, which acts in every step.")
    heading = BodyAttribute("A swimmer's direction, or else the body's first axis.", False)
    hydrodynamic_force = BodyAttribute("The force of the fluid in the last step, with lubrication.", False)
    hydrodynamic_torque = BodyAttribute("Its torque about the centre.", False)
    electrokinetic_force = BodyAttribute("The force of the field and the ions in the next step.", False)

    def __init__(
        self,
        fluid: Fluid,
        *,
        gravity: ArrayLike = (0, 0, 0),
        balance_forces: bool = False,
        repulsion: float = 0.008,
        lubrication: bool = True,
    ) -> None:
        given = _core.SuspensionOptions(vector("gravity", gravity), bool(balance_forces), repulsion, bool(lubrication))
        self.fluid = checked("the fluid", fluid, Fluid)
        self._native = fluid._bodies = _core.Suspension(fluid._any(), given)

    def _any(self) -> _core.Suspension:
        self.fluid._claim()
        if self.fluid._bodies is not self._native:
            raise RuntimeError("polylbm: this suspension is closed; make a new one")
        return self._native

    def close(self) -> None:
        """Takes all bodies out of the fluid, which can then step alone or get another suspension."""
        if self.fluid._bodies is self._native:
            self._any().leave()
            self.fluid._bodies = None

    def __len__(self) -> int:
        return self._any().size()

    def __iter__(self) -> Iterator[Body]:
        return map(Body, self._any().bodies())

    def __repr__(self) -> str:
        state = f"of {len(self)} bodies" if self.fluid._bodies is self._native else "that is closed"
        return f"<Suspension {state} in {self.fluid.cells} cells>"

    def add(
        self,
        shape: Sphere | Ellipsoid | Cylinder,
        *,
        density: float | None = None,
        velocity: ArrayLike = (0, 0, 0),
        angular_velocity: ArrayLike = (0, 0, 0),
        force: ArrayLike = (0, 0, 0),
        torque: ArrayLike = (0, 0, 0),
        swimming: Squirmer | None = None,
        charge: float = 0,
        driven: bool = False,
    ) -> Body:
        """Adds a body of radius 2 or more, which may touch others but not overlap them. A `Cylinder` is a disc in 2D.

        Its density is by default the fluid's. A `driven` one keeps its velocities, whatever acts on it.
        """
        given = body_of(shape)
        if density is not None:
            given.set_density(density)
        if swimming is not None:
            checked("swimming", swimming, Squirmer)
            given.set_swimming(swimming.b1, swimming.b2, vector("the swimmer's direction", swimming.direction))
        motion = vector("velocity", velocity), vector("angular_velocity", angular_velocity)
        load = vector("force", force), vector("torque", torque)
        return Body(self._any().add(given, *motion, *load, charge, bool(driven)))

    def remove(self, body: Body) -> None:
        """Its cells become fluid."""
        self._any().remove(id_of(body))

    def mass(self, body: Body) -> float:
        """Its density times its volume."""
        return self._any().mass(id_of(body))

    def orientation(self, body: Body) -> Array:
        """The quaternion, real part first, that turns x, y and z into the body's axes."""
        return np.array(self._any().orientation(id_of(body)))

    def mean_stress(self) -> Array:
        """The stress of fluid and bodies together. Under shear, its xy part over the rate is the dynamic viscosity."""
        return np.array(self._any().mean_stress(self.fluid._any()))

    @property
    def options(self) -> dict[str, Any]:
        """The constructor's options as they are now."""
        gravity, balance_forces, repulsion, lubrication = self._any().options().values()
        weight = frozen(np.array(gravity))
        return {"gravity": weight, "balance_forces": balance_forces, "repulsion": repulsion, "lubrication": lubrication}

    def set_options(
        self,
        *,
        gravity: ArrayLike | None = None,
        balance_forces: bool | None = None,
        repulsion: float | None = None,
        lubrication: bool | None = None,
    ) -> None:
        """Changes those that are given."""
        old = self._any().options().values()
        new = None if gravity is None else vector("gravity", gravity), balance_forces, repulsion, lubrication
        merged: list[Any] = [kept if given is None else given for kept, given in zip(old, new, strict=True)]
        self._any().set_options(_core.SuspensionOptions(*merged))


def body_of(shape: object) -> _core.BodyOptions:
    if isinstance(shape, Sphere):
        return _core.BodyOptions.sphere(vector("center", shape.center), shape.radius)
    if isinstance(shape, Cylinder):
        center, axis = vector("center", shape.center), vector("axis", shape.axis)
        return _core.BodyOptions.disc(center, axis, shape.radius, shape.length)
    if isinstance(shape, Ellipsoid):
        return _core.BodyOptions.ellipsoid(*shape._arguments())
    raise ValueError(f"polylbm: a body's shape is {shape!r}; it must be a Sphere, an Ellipsoid or in 2D a Cylinder")
