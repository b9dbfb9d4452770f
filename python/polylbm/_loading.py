"""Loads the parts that hold the kernels, and connects to MPI."""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._parts import recipes
from ._parts.compiler import BuildError, Recipe, Workshop
from ._values import indices

_workshop = Workshop()


def load(recipe: Recipe) -> _core.Part:
    return [_core.load_part(library) for library in _workshop.libraries(recipe)][-1]


class Communicator:
    """The ranks of an mpi4py communicator, with options. Making one is collective.

    `split` is the number of ranks along each axis, by default the one that keeps the surfaces small.
    `cuda_aware` says whether MPI takes device memory, which by default Open MPI is asked.
    """

    def __init__(self, comm: Any, *, split: Sequence[int] | None = None, cuda_aware: bool | None = None) -> None:
        if not hasattr(comm, "py2f"):
            raise ValueError(f"polylbm: comm is {comm!r}; it must be a communicator of mpi4py, such as MPI.COMM_WORLD")
        from mpi4py import MPI

        link = load(recipes.ranks())
        ours, theirs = (text.strip("\0 \n") for text in (link.mpi_version(), MPI.Get_library_version()))
        if ours != theirs:
            raise BuildError(f"polylbm: mpi4py uses {theirs}, but mpicxx has {ours}; name the right one in MPICXX")
        self._native = link.connect(comm.py2f(), None if split is None else indices("split", split, 1), cuda_aware)


def communicator_of(comm: Any) -> _core.Communicator:
    if comm is None:
        return _core.Communicator()
    return (comm if isinstance(comm, Communicator) else Communicator(comm))._native
