"""Point particles. Their arrays are yours, with a row for each, from NumPy or on the GPU from CuPy or PyTorch.

`kernel` is "trilinear" (8 cells) or "three_point" (27 cells). `units` are those of your arrays, and `substeps` is the
number of your steps in each of the fluid's. On several ranks the calls are collective, each with its own particles.
"""

from __future__ import annotations

import numbers
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _core
from ._arrays import DeviceArray, read_from, stays_on_backend, written_to
from ._electrolyte import Electrolyte
from ._fluid import Fluid
from ._quantity import Quantity
from ._solver import Solver
from ._units import LATTICE, Units

Kernel: TypeAlias = Literal["trilinear", "three_point"]


def options(kernel: Kernel, units: Units, substeps: int = 1) -> _core.ParticleOptions:
    if kernel not in ("trilinear", "three_point"):
        raise ValueError(f"polylbm: the kernel is {kernel!r}; it must be 'trilinear' or 'three_point'")
    return _core.ParticleOptions(kernel == "three_point", units._native, substeps)


def finish(solver: Solver) -> None:
    """The caller's arrays are free again after this, and a fault that a GPU has found is raised."""
    if solver._part.device() >= 0:
        solver._part.wait()
        solver.synchronize()


def couple(
    fluid: Fluid,
    positions: Any,
    velocities: Any,
    forces: Any,
    friction: Any,
    *,
    ids: Any = None,
    kernel: Kernel = "trilinear",
    units: Units = LATTICE,
    substeps: int = 1,
) -> None:
    """Adds the friction -friction * (v - u) and its noise to `forces`, in place, and gives the fluid the opposite.

    `friction` is a mass for each time, one for all particles or an array. `ids` key the noise, and are by default the
    rows' numbers. Call it once in each of your steps.
    """
    part = fluid._part
    is_common = isinstance(friction, numbers.Real) or getattr(friction, "ndim", 1) == 0
    _core.couple(
        fluid._any(),
        read_from("positions", positions, part),
        read_from("velocities", velocities, part),
        written_to("forces", forces, part),
        float(friction) if is_common else read_from("frictions", friction, part),
        None if ids is None else read_from("ids", ids, part, np.int64),
        options(kernel, units, substeps),
    )
    finish(fluid)


def spread(
    fluid: Fluid,
    positions: Any,
    forces: Any,
    *,
    kernel: Kernel = "trilinear",
    units: Units = LATTICE,
    substeps: int = 1,
) -> None:
    """Adds point forces, each acting for one substep, to the fluid's queued force."""
    arrays = read_from("positions", positions, fluid._part), read_from("forces", forces, fluid._part)
    _core.spread(fluid._any(), *arrays, options(kernel, units, substeps))
    finish(fluid)


def place_charges(
    ions: Electrolyte, positions: Any, charges: Any, *, kernel: Kernel = "trilinear", units: Units = LATTICE
) -> None:
    """Replaces the point charges in the source of the potential. They stay until the next call."""
    arrays = read_from("positions", positions, ions._part), read_from("charges", charges, ions._part)
    _core.place_charges(ions._any(), *arrays, options(kernel, units))
    finish(ions)


def interpolate(
    quantity: Quantity, positions: Any, *, out: Any = None, kernel: Kernel = "trilinear", units: Units = LATTICE
) -> Any:
    """A fluid's velocity or density, or an electrolyte's quantity, at each position.

    The result is `out`, or else a NumPy array, or a `DeviceArray` if the positions lie on the GPU.
    """
    solver = quantity._solver
    at = read_from("positions", positions, solver._part)
    if out is None:
        shape = (*at.shape()[:1], *quantity._components)
        dtype = solver.dtype if units == LATTICE else np.dtype(np.float64)
        out = DeviceArray(solver._part, shape, dtype) if stays_on_backend(positions) else np.empty(shape, dtype)
    results = written_to("results", out, solver._part)
    solver._claim()
    quantity._own.interpolate(at, results, options(kernel, units))
    finish(solver)
    return out
