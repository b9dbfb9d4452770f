"""Steady flow past a smooth cylinder at a Reynolds number of 20: Schäfer and Turek's case 2D-1."""

import sys

import matplotlib.pyplot as plt
import numpy as np
import polylbm as plbm

DIAMETER, LENGTH, HEIGHT = 20, 440, 82
PEAK = 0.05
MEAN = 2 * PEAK / 3


def parabola(peak: float) -> plbm.Inflow:
    return plbm.Inflow(lambda x, y, z: (4 * peak * (y - 1) * (HEIGHT + 1 - y) / HEIGHT**2, 0))


fluid = plbm.Fluid((LENGTH + 2, HEIGHT + 2), viscosity=MEAN * DIAMETER / 20)
fluid.add_wall(~plbm.Cuboid((0, 1), (LENGTH + 2, HEIGHT + 1)))
post = fluid.add_wall(plbm.Smooth(plbm.Cylinder(center=(41, 41), radius=DIAMETER / 2)))
inlet = fluid.add_opening(plbm.Plane(point=(1, 0), normal=(1, 0)), parabola(0))
fluid.add_opening(plbm.Plane(point=(LENGTH + 1, 0), normal=(-1, 0)), plbm.Outflow())

for phase in np.linspace(0, np.pi / 2, 400):  # a sudden start would ring
    fluid.set_opening(inlet, parabola(PEAK * np.sin(phase) ** 2))
    fluid.step(10)
fluid.step(10_000)
fluid.check()

drag, lift, _ = 2 * fluid.force_on(post) / (MEAN**2 * DIAMETER)
print(f"drag {drag:.4f} (published 5.5795), lift {lift:.5f} (published 0.01062)")

figure, ax = plt.subplots(figsize=(8, 2), layout="constrained")
fluid.velocity.plot(ax)
figure.savefig("cylinder_flow.png")
sys.exit(0 if abs(drag / 5.5795 - 1) < 0.01 and abs(lift / 0.010619 - 1) < 0.05 else 1)
