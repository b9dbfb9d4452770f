"""The shapes of walls, openings and the ions' boundaries. Lengths are in cells."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._values import Array, indices, numbers, vector


class Shape(ABC):
    """A cell belongs to a shape if its centre, at (x, y, z) + 1/2, is inside. Bounded shapes wrap around the box.

    `a | b`, `a & b`, `a - b` and `~a` are the union, the intersection, the difference and the complement.
    """

    __array_ufunc__ = None  # so `mask | shape` comes here too

    @abstractmethod
    def _native(self, cells: tuple[int, ...]) -> _core.Shape: ...

    def __or__(self, other: ShapeLike) -> Shape:
        return Combination(self, "|", other)

    def __and__(self, other: ShapeLike) -> Shape:
        return Combination(self, "&", other)

    def __sub__(self, other: ShapeLike) -> Shape:
        return Combination(self, "-", other)

    def __rsub__(self, other: ShapeLike) -> Shape:
        return Combination(other, "-", self)

    __ror__ = __or__
    __rand__ = __and__

    def __invert__(self) -> Shape:
        return Complement(self)

    def __bool__(self) -> NoReturn:
        raise TypeError("polylbm: shapes combine with |, & and ~, and not with `or`, `and` and `not`")


# An array is a `VoxelMask`, and a function of x, y and z says whether that point is solid.
ShapeLike: TypeAlias = Shape | ArrayLike | Callable[[float, float, float], bool]


def native_shape(given: ShapeLike, cells: tuple[int, ...]) -> _core.Shape:
    if isinstance(given, Shape):
        return given._native(cells)
    if isinstance(given, list | tuple) and any(isinstance(each, Shape) for each in given):
        raise ValueError("polylbm: the shape is a list of shapes; join them with |, or add them one by one")
    if not callable(given):
        if np.ndim(given) == 0:
            raise ValueError(f"polylbm: the shape is {given!r}; it must be a Shape, an array or a function")
        return VoxelMask(given)._native(cells)

    def distance(x: float, y: float, z: float) -> float:
        solid: object = given(x, y, z)
        if not isinstance(solid, bool | np.bool_):
            raise ValueError(f"polylbm: a shape's function returned {solid!r}; return a bool, or use SignedDistance")
        return -1.0 if solid else 1.0

    return _core.signed_distance(distance)


@dataclass(frozen=True)
class Plane(Shape):
    """The half-space behind a plane: `normal` points into the fluid. It does not wrap."""

    point: ArrayLike
    normal: ArrayLike

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        return _core.plane(vector("point", self.point), vector("normal", self.normal))


@dataclass(frozen=True)
class Sphere(Shape):
    """A ball. For a disc in 2D, take a `Cylinder`."""

    center: ArrayLike
    radius: float

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        return _core.sphere(vector("center", self.center), self.radius)


@dataclass(frozen=True)
class Cylinder(Shape):
    """A cylinder along z, and endless, unless it is given an axis or a length."""

    center: ArrayLike
    radius: float
    axis: ArrayLike = (0, 0, 1)
    length: float = math.inf

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        return _core.cylinder(vector("center", self.center), vector("axis", self.axis), self.radius, self.length)


@dataclass(frozen=True)
class Cuboid(Shape):
    """The points from `lower` up to, but not including, `upper`. Two numbers each make it one cell deep."""

    lower: ArrayLike
    upper: ArrayLike

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        x, y, z = vector("upper", self.upper)
        return _core.cuboid(vector("lower", self.lower), (x, y, z if np.size(self.upper) == 3 else 1))


@dataclass(frozen=True)
class Ellipsoid(Shape):
    """Its radii lie along x, y and z, unless axes are given. A spheroid needs only the first."""

    center: ArrayLike
    radii: ArrayLike
    first_axis: ArrayLike = (1, 0, 0)
    second_axis: ArrayLike | None = None

    def _arguments(self) -> tuple[Any, Any, Any, Any]:
        second = None if self.second_axis is None else vector("second_axis", self.second_axis)
        return vector("center", self.center), vector("radii", self.radii), vector("first_axis", self.first_axis), second

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        return _core.ellipsoid(*self._arguments())


@dataclass(frozen=True)
class Cone(Shape):
    """A cone between the centres of its two ends. The tip is sharp unless it has a radius."""

    base: ArrayLike
    tip: ArrayLike
    radius: float
    tip_radius: float = 0

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        return _core.cone(vector("base", self.base), vector("tip", self.tip), self.radius, self.tip_radius)


@dataclass(frozen=True, eq=False)
class TriangleMesh(Shape):
    """What a closed surface encloses. Each row of `triangles` names three rows of `vertices`, counted from 0."""

    vertices: ArrayLike
    triangles: ArrayLike

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        vertices, triangles = numbers(self.vertices), numbers(self.triangles)
        if vertices.shape[1:] != (3,) or triangles.shape[1:] != (3,):
            raise ValueError(f"polylbm: a mesh has the shapes {vertices.shape} and {triangles.shape}; give rows of 3")
        corners = np.ascontiguousarray(triangles, np.int32)
        if np.any(corners != triangles):
            raise ValueError("polylbm: a mesh's triangles must be whole numbers, which name its vertices")
        return _core.triangle_mesh(np.ascontiguousarray(vertices, np.float64), corners)


def placed(samples: Array, offset: Sequence[int] | None, cells: tuple[int, ...]) -> tuple[Array, tuple[int, int, int]]:
    """The samples with three axes in C order, and their first cell."""
    if not 1 <= samples.ndim <= 3:
        raise ValueError(f"polylbm: an array of shape {samples.shape} is no shape; it needs an axis for x, y and z")
    size = indices("shape", samples.shape, 1)
    if offset is None and size != indices("cells", cells, 1):
        raise ValueError(f"polylbm: an array of shape {samples.shape} must have the box's, {cells}, or an offset")
    return np.ascontiguousarray(samples).reshape(size), indices("offset", () if offset is None else offset, 0)


@dataclass(frozen=True, eq=False)
class VoxelMask(Shape):
    """The cells whose value is not 0, indexed [x, y, z]. It covers the box, or the cells from `offset` on."""

    voxels: ArrayLike
    offset: Sequence[int] | None = None

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        solid, first = placed(np.asarray(numbers(self.voxels) != 0), self.offset, cells)
        return _core.voxel_mask(solid.view(np.uint8), first)


@dataclass(frozen=True, eq=False)
class SampledDistance(Shape):
    """Distances at the cells' centres, negative in the solid, laid out as a `VoxelMask` is. It can be smooth."""

    values: ArrayLike
    offset: Sequence[int] | None = None

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        distances = numbers(self.values)
        if distances.dtype.kind in "bu":
            raise ValueError(f"polylbm: distances of the dtype {distances.dtype} have no sign; take a VoxelMask")
        return _core.sampled_distance(*placed(distances.astype(np.float64), self.offset, cells))


@dataclass(frozen=True)
class SignedDistance(Shape):
    """A function of x, y and z that is negative in the solid. It does not wrap."""

    function: Callable[[float, float, float], float]

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        return _core.signed_distance(lambda x, y, z: float(self.function(x, y, z)))


@dataclass(frozen=True)
class Smooth(Shape):
    """The same cells, with the wall on the shape's true surface. Any shape but a mask can be smooth."""

    shape: ShapeLike

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        return native_shape(self.shape, cells).smooth()


@dataclass(frozen=True, repr=False)
class Complement(Shape):
    shape: ShapeLike

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        return native_shape(self.shape, cells).complement()

    def __repr__(self) -> str:
        return f"~{self.shape!r}"


@dataclass(frozen=True, repr=False)
class Combination(Shape):
    first: ShapeLike
    operator: str
    second: ShapeLike

    def _native(self, cells: tuple[int, ...]) -> _core.Shape:
        # A long chain such as `a | b | c | ...` is joined in pairs, so that it nests only a few deep.
        parts, rest = [self.second], self.first
        while isinstance(rest, Combination) and rest.operator == self.operator != "-":
            parts.append(rest.second)
            rest = rest.first
        shapes = [native_shape(each, cells) for each in reversed([*parts, rest])]
        join = {"|": _core.Shape.union, "&": _core.Shape.intersection, "-": _core.Shape.difference}[self.operator]
        while len(shapes) > 1:
            shapes = [join(*shapes[k : k + 2]) if k + 1 < len(shapes) else shapes[k] for k in range(0, len(shapes), 2)]
        return shapes[0]

    def __repr__(self) -> str:
        return f"({self.first!r} {self.operator} {self.second!r})"
