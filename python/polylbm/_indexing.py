"""Splits an index of NumPy's into the box of cells that it needs, and the index within that box."""

import math
import operator
from typing import Any, NamedTuple

import numpy as np

from ._values import Array, Indices


class Selection(NamedTuple):
    corners: tuple[Indices, Indices]
    shape: tuple[int, ...]  # of an array over the box, with the components
    within: tuple[Any, ...]
    is_basic: bool  # whether it has only integers, slices, an ellipsis and None
    is_whole: bool  # whether it takes every number of the box


def is_integer(part: Any) -> bool:
    return isinstance(part, int | np.integer) and not isinstance(part, bool)


def select(key: Any, layout: Array, axes: int) -> Selection:
    """`layout` has the quantity's shape, and `axes` of it are those of the cells."""
    parts = key if isinstance(key, tuple) else (key,)
    if len(parts) == axes and (cell := one_cell(parts, layout.shape)):
        return cell
    lower, upper = [0, 0, 0], [*layout.shape[:axes], *[1] * (3 - axes)]
    is_basic = all(part is None or part is ... or isinstance(part, slice) or is_integer(part) for part in parts)
    within, is_whole = list(parts), False
    if is_basic:
        parts = parts if any(part is ... for part in parts) else (*parts, ...)
        taken = layout[parts].size  # NumPy refuses a bad index here
        named = sum(part is not None and part is not ... for part in parts)
        within, axis = [], 0
        for part in parts:
            if part is not None and part is not ... and axis < axes:
                lower[axis], upper[axis], part = bounded(part, layout.shape[axis])
            axis += layout.ndim - named if part is ... else part is not None
            within.append(part)
    shape = (*(upper[a] - lower[a] for a in range(axes)), *layout.shape[axes:])
    if is_basic:
        is_whole = taken == math.prod(shape)
    corners = (lower[0], lower[1], lower[2]), (upper[0], upper[1], upper[2])
    return Selection(corners, shape, tuple(within), is_basic, is_whole)


def one_cell(parts: tuple[Any, ...], shape: tuple[int, ...]) -> Selection | None:
    """A short way for plain integers within the box, since a probe is read in every step."""
    lower, axes = [0, 0, 0], len(parts)
    for axis, part in enumerate(parts):
        if type(part) is not int or not -shape[axis] <= part < shape[axis]:
            return None
        lower[axis] = part % shape[axis]
    x, y, z = lower
    return Selection(((x, y, z), (x + 1, y + 1, z + 1)), (1,) * axes + shape[axes:], (0,) * axes, True, True)


def bounded(part: Any, length: int) -> tuple[int, int, int | slice]:
    """The first cell, the end, and the same index counted from that first cell."""
    if not isinstance(part, slice):
        at = operator.index(part) % length
        return at, at + 1, 0
    cells = range(length)[part]
    if not cells:
        return 0, 0, slice(None)
    return min(cells[0], cells[-1]), max(cells[0], cells[-1]) + 1, slice(None, None, cells.step)


def box_of(key: Any, layout: Array, axes: int) -> tuple[Indices, Indices]:
    chosen = select(key, layout, axes)
    if not chosen.is_whole:
        raise IndexError(f"polylbm: the region {key!r} is no box; give integers or slices without steps for the cells")
    return chosen.corners
