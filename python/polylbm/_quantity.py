"""Values in each cell, read and written as NumPy arrays are."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _arrays, _core
from ._arrays import DeviceArray
from ._indexing import Selection, box_of, select
from ._plot import draw_slice
from ._units import LATTICE, Dimension, Units
from ._values import Array, Axis, Indices, axis_index, checked, numbers
from ._warnings import warn

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

    from ._solver import Solver

layout_of = lru_cache(_arrays.outline)


class ReadByIndex(ABC):
    """Values that NumPy reads as `self[...]`."""

    @abstractmethod
    def __getitem__(self, key: Any) -> Any: ...

    def __iter__(self) -> Iterator[Any]:
        return iter(self[...])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("polylbm: a quantity is computed when it is read, so it is always a copy")
        return np.asarray(self[...], dtype)

    # Python's own comparison gives one bool, which as an index selects all cells or none.

    def __eq__(self, other: object) -> Any:
        return self[...] == other

    def __ne__(self, other: object) -> Any:
        return self[...] != other


class Field(ReadByIndex):
    """A value in each cell, in lattice units. Index it as an array, [x, y, z] and then the components, to get a copy.

    On several ranks reading is collective, and each rank gets the whole answer.
    """

    def __init__(
        self, solver: Solver, native: _core.Field, components: tuple[int, ...], dtype: DTypeLike, owner: object = None
    ) -> None:
        self._solver = solver
        self._owner = owner  # what the native field refers to beside the solver
        self._field = native
        self._components = components
        self.shape = (*solver.cells, *components)
        self.dtype: np.dtype[Any] = np.dtype(dtype)

    @property
    def name(self) -> str:
        """Its name in files and pictures."""
        return self._output().name()

    @property
    def dimension(self) -> Dimension:
        """The powers of its unit."""
        return Dimension(*self._output().dimension().powers)

    @property
    def ndim(self) -> int:
        """The number of axes, those of the components included."""
        return len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<{self.name} of shape {self.shape}, {self.dtype}; index it with [...] for its values>"

    def __getitem__(self, key: Any) -> Any:
        chosen = self._select(key)
        self._solver._claim()
        if self._solver._is_split:
            values = np.empty(chosen.shape)
            self._field.read_shared(chosen.corners, values)
            values = values.astype(self.dtype, copy=False)
        else:
            values = np.empty(chosen.shape, self.dtype)
            self._field.read_own(chosen.corners, values)
        taken = values[chosen.within]
        return taken if taken.ndim else taken[()]

    @property
    def local(self) -> Array:
        """The values of this rank's cells, which are `solver.local_bounds`. It is not collective."""
        chosen = self._select(self._solver.local_bounds)
        values = np.empty(chosen.shape, self.dtype)
        self._solver._claim()
        self._field.read_own(chosen.corners, values)
        return values

    @property
    def on_device(self) -> OnDevice:
        """Index this with integers and slices to get a `DeviceArray`, which never passes through the host."""
        return OnDevice(self)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        normal: Axis = "z",
        at: int | None = None,
        component: Axis | int | tuple[int, int] | None = None,
        units: Units = LATTICE,
        colorbar: bool = True,
        **style: Any,
    ) -> AxesImage:
        """Draws a slice on a Matplotlib axis, by default the middle one across z and the magnitude of a vector.

        Walls and bodies are grey. `style` goes to `imshow`.
        """
        component = axis_index(component) if isinstance(component, str) else component
        return draw_slice(self, ax, axis_index(normal), at, component, units, colorbar, style)

    def _select(self, key: Any) -> Selection:
        return select(key, layout_of(self.shape), len(self._solver.cells))

    def _box(self, region: Any) -> tuple[Indices, Indices]:
        return box_of(region, layout_of(self.shape), len(self._solver.cells))

    def _output(self, name: str = "") -> _core.OutputField:
        self._solver._claim()
        return self._field.output(name)


class OnDevice:
    def __init__(self, field: Field) -> None:
        self._of = field

    def __getitem__(self, key: Any) -> DeviceArray:
        """On several ranks the cells must be this rank's."""
        field, chosen = self._of, self._of._select(key)
        require_basic(chosen)
        part, dtype = field._solver._part, field._solver.dtype if field.dtype == bool else field.dtype
        field._solver._claim()
        values = DeviceArray(part, chosen.shape, dtype)
        field._field.read_on_backend(chosen.corners, values._native)
        whole = _arrays.outline(chosen.shape)
        view = whole[chosen.within]
        if view.shape != whole.shape or not view.flags.c_contiguous:
            source, values = values, DeviceArray(part, view.shape, dtype)
            packed = _arrays.outline(view.shape)
            target = _arrays.window_of(packed, packed)
            _core.copy(part, values._borrowed(), target, source._borrowed(), _arrays.window_of(view, whole))
        part.wait()
        return values


def require_basic(chosen: Selection) -> None:
    if not chosen.is_basic:
        raise IndexError("polylbm: on the device, an index can hold only integers and slices")


class Quantity(Field):
    """A solver's quantity. Those that can be written take assignments to any index, with NumPy's broadcasting.

    The source may be an array of CuPy or PyTorch on the solver's GPU. Cells outside the index stay as they are, and a
    refused assignment changes nothing. On several ranks it is collective, and each rank changes its own cells.
    """

    def __init__(self, solver: Solver, name: str, species: int = 0) -> None:
        self._own = _core.SolverField.of(solver._any(), name, species)
        count = self._own.components()
        components = (3, 3) if name.endswith("tensor") else () if count == 1 else (count,)
        super().__init__(solver, self._own, components, bool if name.startswith("is_") else solver.dtype)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._write(False, key, value)

    def add(self, value: Any, region: Any = ...) -> None:
        """Adds to the cells of an index, such as `np.s_[:, 0]`, without reading them back."""
        self._write(True, region, value)

    def sum(self, region: Any = ...) -> Any:
        """The sum over the fluid cells of a box, such as `np.s_[:, 0]`, for each component. It is in double."""
        if isinstance(region, int):
            warn(f"polylbm warning: sum takes a box and no axis, so this sums the cells np.s_[{region}, :]")
        corners = self._box(region)
        self._solver._claim()
        return np.reshape(self._own.sum(corners), self._components)[()]

    def profile(self, axis: Axis) -> Array:
        """The mean over the fluid cells of each plane across an axis."""
        self._solver._claim()
        means = np.reshape(self._own.profile(axis_index(axis)), (math.prod(self._components), -1))
        return means.T.reshape(-1, *self._components)

    def _write(self, adds: bool, key: Any, value: Any) -> None:
        if not self._own.is_writable():
            raise ValueError(f"polylbm: {self.name} is read-only")
        chosen = self._select(key)
        self._solver._claim()
        if _arrays.stays_on_backend(value):
            return self._write_from_backend(adds, chosen, value)
        given = numbers(value)
        if chosen.is_whole and given.ndim == 0:
            return self._own.write(adds, chosen.corners, np.full(self._components or 1, given, float), True)
        values = np.empty(chosen.shape) if chosen.is_whole else np.full(chosen.shape, _core.unchanged)
        values[chosen.within] = given
        self._own.write(adds, chosen.corners, values, False)

    def _write_from_backend(self, adds: bool, chosen: Selection, value: Any) -> None:
        require_basic(chosen)
        part = self._solver._part
        source = _arrays.borrow("values", value, part)
        whole, given = _arrays.outline(chosen.shape), _arrays.outline(source.shape(), source.strides())
        view = whole[chosen.within]
        spread = np.broadcast_to(given, view.shape)
        values = DeviceArray(part, chosen.shape, np.float64)
        values._native.mark_unchanged()
        _core.copy(part, values._borrowed(), _arrays.window_of(view, whole), source, _arrays.window_of(spread, given))
        part.wait()
        self._own.write_from_backend(adds, chosen.corners, values._native)


class QuantityAttribute:
    """Lets `fluid.velocity = ...` assign to all cells."""

    def __init__(self, description: str) -> None:
        self.__doc__ = description

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, solver: Any, owner: type | None = None) -> Quantity:
        return self if solver is None else Quantity(solver, self._name)  # type: ignore[return-value]

    def __set__(self, solver: Any, value: ArrayLike) -> None:
        Quantity(solver, self._name)[...] = value


class TimeAverage:
    """The mean and the variance over time of a quantity, in each cell. They are kept in double on the backend."""

    def __init__(self, quantity: Quantity) -> None:
        self._quantity = checked("the quantity", quantity, Quantity)
        quantity._solver._claim()
        self._native = quantity._own.average()

    def sample(self) -> None:
        """Adds the present values."""
        self._quantity._solver._claim()
        self._native.sample()

    def reset(self) -> None:
        """Forgets all samples."""
        self._quantity._solver._claim()
        self._native.reset()

    @property
    def samples(self) -> int:
        """How many it has taken."""
        return self._native.samples()

    @property
    def mean(self) -> Field:
        """It is 0 before the first sample."""
        return self._field(False)

    @property
    def variance(self) -> Field:
        """The mean squared deviation of each component."""
        return self._field(True)

    def __repr__(self) -> str:
        return f"<TimeAverage of {self._quantity.name}, {self.samples} samples>"

    def _field(self, is_variance: bool) -> Field:
        native = _core.Field.averaged(self._quantity._own, self._native, is_variance)
        return Field(self._quantity._solver, native, self._quantity._components, np.float64, self)
