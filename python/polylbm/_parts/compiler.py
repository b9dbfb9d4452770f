"""Turns a recipe into a shared library, once for each source, set of headers, flags, compiler and processor."""

import fcntl
import hashlib
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import distribution
from pathlib import Path

HERE = Path(__file__).parent

# These are the flags of `polylbm::native`. All libraries must agree with the module on how Eigen aligns.
COMMON = ["-std=c++20", "-O3", "-DNDEBUG", "-DEIGEN_MAX_ALIGN_BYTES=64", "-DEIGEN_MAX_STATIC_ALIGN_BYTES=16"]
HOST = ["-fopenmp", "-fPIC", "-fno-semantic-interposition", "-fno-math-errno", "-march=native"]
if platform.machine() == "x86_64":
    HOST.append("-mprefer-vector-width=512")


class BuildError(RuntimeError):
    """A part of polylbm could not be compiled. The message has the compiler's, or says what to install."""


@dataclass(frozen=True)
class Recipe:
    """One library. `texts` are the user's own files, by name, and `base` is a library that it links to."""

    label: str
    source: str
    texts: dict[str, str] = field(default_factory=dict)
    base: "Recipe | None" = None
    gpu: bool = False
    needs: str | None = None


@dataclass(frozen=True)
class Toolchain:
    """`identity` tells the compiler's version and what `-march=native` stands for. Its name does not tell it apart,
    since pip calls the same compiler by another one."""

    compiler: list[str]
    flags: list[str]
    identity: str


def eigen_folder() -> Path:
    return Path(str(distribution("cmeel-eigen").locate_file("cmeel.prefix/include/eigen3")))


@cache
def output_of(*command: str, remedy: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, stdin=subprocess.DEVNULL).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        reason = getattr(error, "stderr", None) or getattr(error, "stdout", None) or error
        raise BuildError(f"polylbm: {remedy}.\n`{shlex.join(command)}` failed: {reason}") from None


def words_in(variable: str, default: str = "") -> list[str]:
    return shlex.split(os.environ.get(variable) or default)


def library_flags(recipe: Recipe) -> list[str]:
    if recipe.needs == "hdf5":
        packages = ["hdf5 >= 1.10.7"]
        remedy = "checkpoints need HDF5 and pkg-config; on Debian or Ubuntu install libhdf5-dev and pkg-config"
    elif recipe.needs == "fftw":
        packages = ["fftw3", "fftw3f"]
        remedy = "fft_poisson needs FFTW and pkg-config; on Debian or Ubuntu install libfftw3-dev and pkg-config"
    else:
        return []
    flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", *packages, remedy=remedy))
    flags += [word for flag in flags if flag.startswith("-L") for word in ("-Xlinker", f"-rpath={flag[2:]}")]
    return [*flags, "-lcufft"] if recipe.gpu else flags


def gpu_architecture() -> str:
    remedy = "the backend 'gpu' needs an NVIDIA GPU and its driver"
    query = ("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
    return os.environ.get("CUDAARCHS") or output_of(*query, remedy=remedy).split()[0].replace(".", "")


def toolchain(recipe: Recipe) -> Toolchain:
    if recipe.needs == "mpi":
        host = words_in("MPICXX", "mpicxx")
        remedy = "ranks need the mpicxx of mpi4py's MPI; on Debian or Ubuntu install libopenmpi-dev, or set MPICXX"
    else:
        host = words_in("CXX", "c++")
        remedy = "this needs a C++20 compiler, such as g++ 12 or later; install one, or name it in CXX"
    host_flags = [*HOST, *words_in("CXXFLAGS")]
    identity = output_of(*host, *host_flags, "-dM", "-E", "-xc++", "-", remedy=remedy)
    identity = "".join(sorted(identity.splitlines()))
    if recipe.needs == "mpi":
        identity += output_of(*host, "-show", remedy=remedy)
    if not recipe.gpu:
        return Toolchain(host, [*COMMON, *host_flags, "-Wfatal-errors"], identity)

    nvcc = words_in("CUDACXX", "nvcc")
    remedy = "the backend 'gpu' needs nvcc 12.6 or later; put it on the PATH, or name it in CUDACXX"
    identity += output_of(*nvcc, "--version", remedy=remedy)
    # Each library has its own copy of CUDA's runtime, so it must not share what it remembers of its kernels.
    for_host = [f"-Xcompiler={flag}" for flag in (*host_flags, "-fno-gnu-unique")]
    return Toolchain(nvcc, [*COMMON, *for_host, "--expt-relaxed-constexpr", f"-arch=sm_{gpu_architecture()}"], identity)


def user_cache() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("POLYLBM_CACHE") or shared / "polylbm").absolute()


@dataclass
class Workshop:
    """Finds libraries among the prebuilt ones and in the cache, and compiles those that are in neither."""

    headers: Path = HERE / "include"
    cache: Path | None = None

    def libraries(self, recipe: Recipe) -> list[Path]:
        """The recipe's library, after the one that it links to."""
        name = self._name_of(recipe)
        if (prebuilt := HERE / "prebuilt" / name).exists():
            return [*self._bases(recipe), prebuilt]
        library = (self.cache or user_cache()) / name
        if not library.exists():
            with self._turn(library):
                if not library.exists():
                    self._compile(recipe, library)
        return [*self._bases(recipe), library]

    def _bases(self, recipe: Recipe) -> list[Path]:
        return self.libraries(recipe.base) if recipe.base else []

    @cached_property
    def _version(self) -> str:
        """Tells apart any two states of the headers, also between releases."""
        files = [*sorted(self.headers.rglob("*.hpp")), *sorted(HERE.glob("*.hpp"))]
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()

    def _name_of(self, recipe: Recipe) -> str:
        tools = toolchain(recipe)
        key = repr((recipe.source, recipe.texts, self._version, tools.flags, tools.identity, library_flags(recipe)))
        return f"libpolylbm_{hashlib.sha256(key.encode()).hexdigest()[:24]}.so"

    @staticmethod
    @contextmanager
    def _turn(library: Path) -> Iterator[None]:
        """Lets one process compile a library while the others wait."""
        try:
            library.parent.mkdir(parents=True, exist_ok=True)
            lock = library.with_suffix(".lock").open("w")
        except OSError as error:
            raise BuildError(f"polylbm: cannot write to the cache; name a folder in POLYLBM_CACHE. {error}") from None
        with lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _compile(self, recipe: Recipe, library: Path) -> None:
        print(f"polylbm: compiling {recipe.label}, for this and later runs", file=sys.stderr, flush=True)
        tools = toolchain(recipe)
        extra = library_flags(recipe)
        source = "part.cu" if recipe.gpu else "part.cpp"
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:

            def run(*arguments: str | Path) -> None:
                command = [*tools.compiler, *tools.flags, *arguments]
                done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
                if done.returncode != 0:
                    raise BuildError(f"polylbm: {recipe.label} does not compile:\n{done.stdout}{done.stderr}")

            for name, text in {source: recipe.source, **recipe.texts}.items():
                Path(folder, name).write_text(text, encoding="utf-8")
            includes = [f"-I{self.headers}", f"-I{HERE}", "-isystem", str(eigen_folder())]
            # The user's text comes before a missing base, so that its errors show at once.
            run(*includes, *(flag for flag in extra if flag.startswith(("-I", "-D"))), "-c", source)
            linker = ["-Bsymbolic", "--no-undefined", "--strip-all", f"-soname={library.name}"]
            options = [word for flag in linker for word in ("-Xlinker", flag)]
            run("-shared", "part.o", *self._bases(recipe), *extra, *options, "-o", library.name)
            Path(folder, library.name).replace(library)
