"""Converts what people pass into what the module takes."""

import operator
import reprlib
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Triple: TypeAlias = tuple[float, float, float]
Indices: TypeAlias = tuple[int, int, int]
Array: TypeAlias = NDArray[Any]
Axis: TypeAlias = Literal["x", "y", "z", 0, 1, 2]

# A value, or a function of x, y and z. The function is called once for each cell, with plain numbers.
VaryingVector: TypeAlias = ArrayLike | Callable[[float, float, float], ArrayLike]
VaryingNumber: TypeAlias = float | Callable[[float, float, float], float]

Given = TypeVar("Given")


def checked(name: str, given: Given, kind: type | UnionType) -> Given:
    """Handles are all numbers inside, so a body would otherwise pass for a wall."""
    if not isinstance(given, kind):
        wanted = kind.__name__ if isinstance(kind, type) else " or ".join(each.__name__ for each in get_args(kind))
        raise ValueError(f"polylbm: {name} is {reprlib.repr(given)}; it must be of the class {wanted}")
    return given


def whole(name: str, given: Any) -> int:
    """People write a number of steps as 1e4."""
    try:
        return int(given) if isinstance(given, float) and given.is_integer() else operator.index(given)
    except TypeError:
        raise ValueError(f"polylbm: {name} is {reprlib.repr(given)}; it must be a whole number") from None


def seed_from(given: Any) -> int:
    seed = whole("seed", given)
    if not 0 <= seed < 2**64:
        raise ValueError(f"polylbm: seed is {seed}; it must be from 0 to 2**64 - 1")
    return seed


def vector(name: str, given: Any) -> Triple:
    """Two numbers are a vector in the xy plane."""
    try:
        x, y, z = given if len(given) != 2 else (*given, 0)
        return float(x), float(y), float(z)
    except (TypeError, ValueError):
        raise ValueError(f"polylbm: {name} is {reprlib.repr(given)}; it must be two or three numbers") from None


def varying_vector(name: str, given: VaryingVector) -> Triple | Callable[[float, float, float], Triple]:
    if callable(given):
        return lambda x, y, z: vector(name, given(x, y, z))
    return vector(name, given)


def varying_number(given: VaryingNumber) -> float | Callable[[float, float, float], float]:
    return (lambda x, y, z: float(given(x, y, z))) if callable(given) else float(given)


def indices(name: str, given: Sequence[int], otherwise: int) -> Indices:
    """`otherwise` stands for the axes that are left out."""
    try:
        x, y, z = (*map(operator.index, given), *[otherwise] * (3 - len(given)))
    except (TypeError, ValueError):
        raise ValueError(f"polylbm: {name} is {given!r}; it must be up to three whole numbers") from None
    if max(map(abs, (x, y, z))) >= 2**31:
        raise ValueError(f"polylbm: {name} is {given!r}; that is too large")
    return x, y, z


def axis_index(axis: Axis) -> int:
    if axis not in ("x", "y", "z", 0, 1, 2):
        raise ValueError(f"polylbm: the axis is {axis!r}; it must be 'x', 'y' or 'z', or 0, 1 or 2")
    return "xyz".index(axis) if isinstance(axis, str) else int(axis)


def frozen(array: Array) -> Array:
    """Writing to a copy would be lost without a word."""
    array.flags.writeable = False
    return array


def numbers(given: Any) -> Array:
    """NumPy would drop an imaginary part, and parse a text."""
    array = np.asarray(given)
    if array.dtype.kind not in "biufO":
        raise ValueError(f"polylbm: an array has the dtype {array.dtype}; it must hold real numbers")
    return array
