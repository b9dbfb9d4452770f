from typing import TYPE_CHECKING, Any

import numpy as np

from ._units import Units

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

    from ._quantity import Field


def draw_slice(
    field: "Field",
    ax: "Axes | None",
    normal: int,
    at: int | None,
    component: int | tuple[int, int] | None,
    units: Units,
    colorbar: bool,
    style: dict[str, Any],
) -> "AxesImage":
    try:
        import matplotlib.pyplot as plt
    except ImportError as error:
        raise ImportError("polylbm: plot needs Matplotlib; install it with `pip install matplotlib`") from error

    cells = field._solver.cells
    size = (*cells, 1, 1)[:3]
    across, up = (a for a in range(3) if a != normal)
    if at is not None and not -size[normal] <= at < size[normal]:
        raise IndexError(f"polylbm: at is {at}, and the box has {size[normal]} cells along {'xyz'[normal]}")
    layer = range(size[normal])[size[normal] // 2 if at is None else at]
    sheet = tuple(slice(layer, layer + 1) if a == normal else slice(None) for a in range(len(cells)))
    values = units.from_lattice(field, field[sheet]).reshape(size[across], size[up], *field._components)
    label = field.name
    if component is not None:
        values, label = values[:, :, *np.atleast_1d(component)], f"{label}, component {component}"
    elif field._components:
        values, label = np.linalg.norm(values.reshape(*values.shape[:2], -1), axis=-1), f"|{label}|"
    if not (field._output().lives_in_walls() or field.dtype == bool):
        values = np.ma.masked_where(field._solver._solid[sheet].reshape(values.shape), values)

    ax = ax or plt.gca()
    colours = plt.get_cmap(style.pop("cmap", None)).with_extremes(bad="0.6")
    extent = (0, size[across] * units.cell_size, 0, size[up] * units.cell_size)
    defaults: dict[str, Any] = {"origin": "lower", "extent": extent, "interpolation": "nearest", "cmap": colours}
    image = ax.imshow(values.T, **(defaults | style))
    ax.set(xlabel="xyz"[across], ylabel="xyz"[up])
    if colorbar:
        ax.figure.colorbar(
            image, cax=ax.inset_axes((1.02, 0, 0.04 * min(1, size[up] / size[across]) ** 0.5, 1)), label=label
        )
    return image
