"""The permeability of a cubic array of spheres against their volume fraction, beside Zick and Homsy's (1982) table."""

import sys

import matplotlib.pyplot as plt
import numpy as np
import polylbm as plbm
from numpy.typing import NDArray

SIDE = 32
DRAG_FACTORS = {0.027: 2.008, 0.064: 2.810, 0.125: 4.292, 0.216: 7.442, 0.343: 15.4, 0.45: 28.1}


def permeability(solid: NDArray[np.bool_]) -> float:
    """Darcy's, along x and in voxels², of any periodic sample."""
    viscosity, force = 0.5, 1e-6
    fluid = plbm.Fluid(solid.shape, viscosity, body_force=(force, 0, 0))
    fluid.add_wall(solid)

    def darcy() -> float:
        return float(viscosity * fluid.momentum_density.sum()[0] / (force * solid.size))

    plbm.simulate(fluid, last_step=100_000, until=plbm.SteadyState(darcy, tolerance=1e-4))
    return darcy()


fractions, factors = np.transpose(list(DRAG_FACTORS.items()))
radii = SIDE * np.cbrt(3 * fractions / (4 * np.pi))
published = SIDE**3 / (6 * np.pi * radii * factors)

# Each sample gets the voxels nearest to its centre, as many as the sphere's volume holds.
distances = np.linalg.norm(np.indices((SIDE,) * 3).T - (15.7, 15.4, 15.9), axis=-1)
measured = np.array([permeability(distances < np.quantile(distances, each)) for each in fractions])
for row in zip(fractions, measured, published, strict=True):
    print("volume fraction {:.3f}: {:6.2f} voxels², published {:6.2f}".format(*row))

figure, ax = plt.subplots(figsize=(4, 3), layout="constrained")
ax.semilogy(fractions, published, label="Zick and Homsy")
ax.semilogy(fractions, measured, "o", label="measured")
ax.set(xlabel="volume fraction", ylabel="permeability in voxels²")
ax.legend()
figure.savefig("permeability.png")
sys.exit(0 if np.allclose(measured, published, rtol=0.04) else 1)
