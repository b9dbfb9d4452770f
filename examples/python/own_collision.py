"""A shear-thinning fluid between two plates, with the collision in shear_thinning.hpp, in float and in double."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polylbm as plbm
from numpy.typing import NDArray

SOURCE = (Path(__file__).parents[1] / "shear_thinning.hpp").read_text(encoding="utf-8")
PEAK = 0.02


def measured_flow(width: int, precision: str) -> NDArray[np.float64]:
    """The speed in each row, over the peak. At the plates the viscosity is halved."""
    force = 16 * PEAK / (3 * width**2)
    model = plbm.Policy("shear_thinning", source=SOURCE, half_stress=force * width / 2)
    fluid = plbm.Fluid((1, width + 1), viscosity=1, body_force=(force, 0), collision=model, precision=precision)
    fluid.add_wall(plbm.Plane(point=(0, width), normal=(0, -1)))  # both plates, in a periodic box
    fluid.step(5 * width**2)
    return fluid.velocity.profile("y")[:width, 0] / PEAK


widths = np.array([8, 16, 32, 64])
errors, roundings = [], []
for width in widths:
    s = np.linspace(1 - width, width - 1, width) / width
    exact = (2 * (1 - s**2) + (1 - s**4)) / 3
    in_float, in_double = measured_flow(width, "float"), measured_flow(width, "double")
    errors.append(np.abs(in_double - exact).max())
    roundings.append(np.abs(in_float - in_double).max())
    print(f"width {width:2}: error {errors[-1]:.2e}, float from double {roundings[-1]:.1e}")

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
left.plot(s, in_float, ".", label="float")
left.plot(s, exact, label="exact")
left.plot(s, 2 * (1 - s**2) / 3, ":", label="without thinning")
left.set(xlabel="place between the plates", ylabel="speed over the peak")
right.loglog(widths, errors, "o-", label="double from exact")
right.loglog(widths, roundings, "s-", label="float from double")
right.set(xlabel="cells between the plates", ylabel="largest difference")
right.set_xscale("log", base=2)
left.legend()
right.legend()
figure.savefig("own_collision.png")
sys.exit(0 if np.all(errors < 2 / widths**2) and np.all(np.divide(roundings, errors) < 1 / 4) else 1)
