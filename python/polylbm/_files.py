"""Files for ParaView, and checkpoints. All calls are collective on several ranks."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._loading import load
from ._parts import recipes
from ._quantity import Field, TimeAverage
from ._solver import Solver
from ._suspension import Suspension
from ._units import LATTICE, Units
from ._values import Array, checked, numbers
from ._warnings import warn

File: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = Field | Iterable[Field] | Mapping[str, Field] | Suspension


class Output:
    """What goes into a file for ParaView. It keeps alive all that the library refers to."""

    def __init__(self, content: Content, region: Any, units: Units) -> None:
        self.bodies = content if isinstance(content, Suspension) else None
        self.fields: list[tuple[str, Field]] = []
        if isinstance(content, Mapping):
            self.fields = list(content.items())
        elif not isinstance(content, Suspension):
            self.fields = [("", each) for each in ([content] if isinstance(content, Field) else content)]
        for _, each in self.fields:
            if not isinstance(each, Field):
                raise ValueError(f"polylbm: a {type(each).__name__} cannot be written; pass a quantity, without [...]")
        corners = None
        if region is not None:
            if not self.fields:
                raise ValueError("polylbm: a region needs quantities; bodies are written all together")
            corners = self.fields[0][1]._box(region)
        self.options = _core.VtkOptions(corners, units._native)

    def native_fields(self) -> list[_core.OutputField]:
        return [each._output(name) for name, each in self.fields]


def write_vtk(file: File, content: Content, *, region: Any = None, units: Units = LATTICE) -> Path:
    """Writes quantities as a .vti file, or a suspension's bodies as a .vtp file. Returns the file to open.

    `content` may be a dict, which gives the quantities other names. `region` is a box such as `np.s_[:, :, 0:4]`.
    With `units`, the spacing, the time and the values are physical.
    """
    output = Output(content, region, units)
    if output.bodies is not None:
        return _core.write_bodies(file, output.bodies._any(), output.options)
    return _core.write_fields(file, output.native_fields(), output.options)


class VtkSeries:
    """A time series for ParaView: a .pvd file with a frame for each `write`. The arguments are those of `write_vtk`.

    It continues a series that is there already, and lists no frame twice.
    """

    def __init__(self, file: File, content: Content, *, region: Any = None, units: Units = LATTICE) -> None:
        self.file = Path(file)
        self._output = output = Output(content, region, units)
        if output.bodies is not None:
            self._native = _core.VtkSeries(file, output.bodies._any(), output.options)
        else:
            self._native = _core.VtkSeries(file, output.native_fields(), output.options)

    def write(self) -> None:
        """Adds a frame at the step that the solver has reached."""
        for _, each in self._output.fields:
            each._solver._claim()
        if self._output.bodies is not None:
            self._output.bodies._any()
        self._native.write()

    def __repr__(self) -> str:
        return f"<VtkSeries in {str(self.file)!r}>"


class KeptArray:
    """One of the caller's arrays. The library sees a copy of its rows."""

    def __init__(self, name: str, given: ArrayLike) -> None:
        self.name = name
        self.native = _core.KeptRows()
        self.assign(given)

    def assign(self, given: ArrayLike) -> None:
        array = numbers(given)
        if array.dtype.kind == "O" or array.itemsize > 8 or array.dtype == np.float16 or 0 in array.shape[1:]:
            raise ValueError(
                f"polylbm: the array '{self.name}' of {array.dtype} and shape {array.shape} cannot be kept"
            )
        self.array = array

    def hand_over(self) -> None:
        rows = np.ascontiguousarray(self.array, self.array.dtype.newbyteorder("="))
        self.native.assign(rows.reshape(len(rows), math.prod(rows.shape[1:])))

    def take_back(self) -> None:
        rows = np.frombuffer(self.native.content(), self.array.dtype.newbyteorder("=")).reshape(
            -1, *self.array.shape[1:]
        )
        if rows.size == self.array.size and self.array.flags.writeable:
            self.array[...] = rows.reshape(self.array.shape)
        else:
            self.array = rows.astype(self.array.dtype)


class Checkpoint:
    """An HDF5 file with the whole state of a fluid, its bodies and an electrolyte. C++ programs open it too.

    To load, make solvers with the same cells and stencil; all else comes from the file, and the handles that were valid
    are so again. `checkpoint[name]` reads or replaces an array that it keeps.
    """

    def __init__(self, file: File, *solvers: Solver | Suspension) -> None:
        self.file = Path(file)
        self._native = _core.Checkpoint.open(load(recipes.checkpoints()), file)
        self._solvers = solvers
        self._averages: list[TimeAverage] = []
        self._arrays: dict[str, KeptArray] = {}
        for each in solvers:
            self._native.keep(checked("a solver", each, Solver | Suspension)._any())

    def keep(self, name: str, kept: ArrayLike | TimeAverage) -> None:
        """Keeps a time average, or an array with a row for each of this rank's particles.

        Loading fills the array in place. If the file has another number of rows, `checkpoint[name]` is a new array.
        """
        if isinstance(kept, TimeAverage):
            self._native.keep_average(name, kept._native)
            self._averages.append(kept)
        else:
            self._keep_array(name, kept, False)

    def keep_common(self, name: str, kept: ArrayLike) -> None:
        """Keeps an array that is the same on all ranks."""
        self._keep_array(name, kept, True)

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name].array

    def __setitem__(self, name: str, given: ArrayLike) -> None:
        self._arrays[name].assign(given)

    def save(self) -> None:
        """Replaces the file once the new one is whole and on the disk."""
        self._ready().save()

    def load(self) -> None:
        """Makes all that is kept as it was saved. If the file is refused, nothing has changed."""
        self._ready().load()
        for each in self._arrays.values():
            each.take_back()

    def exists(self) -> bool:
        """Whether the file is there."""
        return self._native.exists()

    def is_current(self) -> bool:
        """Whether the solvers are still at the step where they last saved or loaded this file, and it is unchanged."""
        return self._native.is_current()

    def require_writable(self) -> None:
        """Raises if `save` could not even start."""
        self._native.require_writable()

    def __repr__(self) -> str:
        kept = [*(type(each).__name__ for each in self._solvers), *map(repr, self._arrays)]
        return f"<Checkpoint {str(self.file)!r} of {', '.join(kept)}>"

    def _keep_array(self, name: str, given: ArrayLike, in_common: bool) -> None:
        if isinstance(given, list):
            warn(
                f"polylbm warning: '{name}' is a list, whose changes a checkpoint cannot follow; keep a NumPy array, "
                f"and let it grow by assigning to checkpoint['{name}']"
            )
        kept = KeptArray(name, given)
        self._native.keep_rows(name, kept.native, in_common)
        self._arrays[name] = kept

    def _ready(self) -> _core.Checkpoint:
        for solver in self._solvers:
            solver._any()
        for average in self._averages:
            average._quantity._solver._claim()
        for each in self._arrays.values():
            each.hand_over()
        return self._native
