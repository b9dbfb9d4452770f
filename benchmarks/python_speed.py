"""Times the Python package in turns with the row `trt` of `bench`, whose path is the first argument."""

import json
import subprocess
import sys
import tempfile
import timeit
from typing import Any

import numpy as np
import polylbm as plbm


def row_in_cpp() -> Any:
    with tempfile.NamedTemporaryFile() as file:
        command = [*sys.argv[1:], "--filter", "trt", "--precision", "float", "--json", file.name]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.load(file)[0]


first = row_in_cpp()
side = round(first["cells"] ** (1 / 3))
fluid = plbm.Fluid((side,) * 3, 0.1, body_force=(1e-6, 0, 0), backend=first["backend"])
fluid.velocity[..., 0] = 0.01 * np.sin(2 * np.pi * np.indices(fluid.cells).sum(0) / side)


def long_step() -> None:
    fluid.step(1000, progress=False)
    fluid.synchronize()


# A thousand steps last so long that they compare with the median of the short turns in C++, not with their best.
turns = [(row_in_cpp()["median_mlups"], side**3 / timeit.timeit(long_step, number=1) / 1e3) for _ in range(3)]
in_cpp, in_python = np.max(turns, axis=0)
print(f"step(1000) at {side}³: {in_python:.1f} MLUPS, which is {in_python / in_cpp:.1%} of C++'s {in_cpp:.1f}")

small = plbm.Fluid((1, 1, 1), 0.1, backend=first["backend"])
for call in "small.viscosity", "small.viscosity = 0.2", "small.step(0)", "small.step()", "small.density[0, 0, 0]":
    seconds = min(timeit.repeat(call, globals={"small": small}, number=1000, repeat=20)) / 1000
    print(f"{call:24} {1e6 * seconds:6.2f} µs")
