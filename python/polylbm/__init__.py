"""Lattice-Boltzmann fluids and electrokinetics, on CPU and GPU. Start with `Fluid`.

Solvers take lattice units, in which the cell size and the time step are 1. `Units` converts from yours.
"""

from importlib.metadata import version as _version

from ._arrays import DeviceArray
from ._conditions import FixedPressure, Inflow, Opening, OscillatingShear, Outflow, ShearState, SteadyShear, Wall
from ._electrolyte import Electrolyte
from ._files import Checkpoint, VtkSeries, write_vtk
from ._fluid import Fluid
from ._loading import Communicator
from ._particles import couple, interpolate, place_charges, spread
from ._parts.compiler import BuildError
from ._parts.policy import Policy
from ._quantity import Field, Quantity, TimeAverage
from ._runs import Outcome, SteadyState, simulate, step
from ._shapes import (
    Cone,
    Cuboid,
    Cylinder,
    Ellipsoid,
    Plane,
    SampledDistance,
    Shape,
    SignedDistance,
    Smooth,
    Sphere,
    TriangleMesh,
    VoxelMask,
)
from ._species import Boundary, Electrode, FixedDensity, FixedFlux, NoFlux, Species, SurfaceCharge, VolumeCharge
from ._suspension import Body, BodyQuantity, Squirmer, Suspension
from ._units import Assessment, Dimension, Units, assess, si
from ._warnings import SetupWarning

__version__ = _version("polylbm")
__all__ = [
    "Assessment",
    "Body",
    "BodyQuantity",
    "Boundary",
    "BuildError",
    "Checkpoint",
    "Communicator",
    "Cone",
    "Cuboid",
    "Cylinder",
    "DeviceArray",
    "Dimension",
    "Electrode",
    "Electrolyte",
    "Ellipsoid",
    "Field",
    "FixedDensity",
    "FixedFlux",
    "FixedPressure",
    "Fluid",
    "Inflow",
    "NoFlux",
    "Opening",
    "OscillatingShear",
    "Outcome",
    "Outflow",
    "Plane",
    "Policy",
    "Quantity",
    "SampledDistance",
    "SetupWarning",
    "Shape",
    "ShearState",
    "SignedDistance",
    "Smooth",
    "Species",
    "Sphere",
    "Squirmer",
    "SteadyShear",
    "SteadyState",
    "SurfaceCharge",
    "Suspension",
    "TimeAverage",
    "TriangleMesh",
    "Units",
    "VolumeCharge",
    "VoxelMask",
    "VtkSeries",
    "Wall",
    "assess",
    "couple",
    "interpolate",
    "place_charges",
    "si",
    "simulate",
    "spread",
    "step",
    "write_vtk",
]
