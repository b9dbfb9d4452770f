"""Arrays on the backend, and the caller's arrays by DLPack.

Solvers work on CUDA's legacy default stream. A producer is told so, and orders its own work before ours. Nothing tells
a producer when we are done, so each call that has touched an array on the device waits for that stream.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike

from . import _core
from ._values import Array, numbers

HOST, CUDA, CUDA_MANAGED = 1, 2, 13  # DLPack's types of device
LEGACY_STREAM = 1

# Where the numbers of a view lie in an array: its offset, shape and strides.
Window: TypeAlias = tuple[int, Sequence[int], Sequence[int]]


class DeviceArray:
    """A result in the solver's memory, for `cupy.from_dlpack` or `torch.from_dlpack`, which make no copy.

    Its values are complete when you get it, so any stream may use them. It is a copy of the solver's state.
    """

    def __init__(self, part: _core.Part, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.shape = shape
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self._native = _core.BackendArray(part, shape, self.dtype == np.float64)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (HOST, 0) if self._native.device < 0 else (CUDA, self._native.device)

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> Any:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("polylbm: this array is shared where it lies; copy it after from_dlpack")
        return self._native.capsule()

    def __repr__(self) -> str:
        where = "the CPU" if self._native.device < 0 else f"GPU {self._native.device}"
        return f"<DeviceArray of shape {self.shape}, {self.dtype}, on {where}>"

    def _borrowed(self) -> _core.Array:
        return _core.Array(self._native.capsule(), True)


def on_gpu(given: Any) -> bool:
    if isinstance(given, np.ndarray) or not hasattr(given, "__dlpack_device__"):
        return False
    return given.__dlpack_device__()[0] in (CUDA, CUDA_MANAGED)


def stays_on_backend(given: Any) -> bool:
    """Whether an array is used where it lies, without NumPy."""
    return isinstance(given, DeviceArray) or on_gpu(given)


def borrow(name: str, given: Any, part: _core.Part) -> _core.Array:
    """An array that `stays_on_backend`."""
    kind, device = given.__dlpack_device__()
    if kind != CUDA_MANAGED and (-1 if kind == HOST else device) != part.device():
        places = ["the CPU" if k < 0 else f"GPU {k}" for k in (-1 if kind == HOST else device, part.device())]
        raise ValueError(f"polylbm: the {name} lie on {places[0]}, and the solver on {places[1]}; move them")
    return _core.Array(given.__dlpack__(stream=None if kind == HOST else LEGACY_STREAM), True)


def read_from(name: str, given: Any, part: _core.Part, widest: DTypeLike = np.float64) -> _core.Array:
    """The array itself if the library can read it. Otherwise it is converted to `widest`."""
    if stays_on_backend(given):
        return borrow(name, given, part)
    array = numbers(given)
    if array.dtype.kind != np.dtype(widest).kind or array.itemsize < 4 or not is_plain(array):
        array = array.astype(widest, casting="same_kind" if np.dtype(widest).kind == "i" else "unsafe")
    return _core.Array(array, False)


def written_to(name: str, given: Any, part: _core.Part) -> _core.Array:
    if stays_on_backend(given):
        return borrow(name, given, part)
    array = np.asarray(given)
    if not (hasattr(given, "__dlpack__") and is_plain(array)):
        raise ValueError(f"polylbm: the {name} are written in place, so they must be an array of float32 or float64")
    return _core.Array(array, array.flags.writeable)


def is_plain(array: Array) -> bool:
    whole = all(stride % array.itemsize == 0 for stride in array.strides)
    return whole and array.dtype.isnative and array.flags.aligned and array.itemsize <= 8


def outline(shape: Sequence[int], strides: Sequence[int] | None = None) -> Array:
    """An array without memory, whose views tell where NumPy's slices would lie. Its values must never be read."""
    if strides is None:
        strides = [math.prod(shape[a + 1 :]) for a in range(len(shape))]
    return as_strided(np.empty(1, np.uint8), shape, strides, writeable=False)


def window_of(view: Array, whole: Array) -> Window:
    return view.ctypes.data - whole.ctypes.data, view.shape, view.strides
