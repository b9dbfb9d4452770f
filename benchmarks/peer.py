"""The `trt` row in lbmpy, the generator behind waLBerla and ESPResSo. `bench --peer` runs it and asks for timings.

It first prints the velocities on the box's diagonal after some steps. Then it answers each line "kernel N" or
"step N" with the seconds for one of N sweeps, without or with the periodic exchange.
"""

import argparse
import json
import os
import platform
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import lbmpy
import numpy as np
import pystencils as ps
from lbmpy.advanced_streaming import LBMPeriodicityHandling, Timestep
from lbmpy.macroscopic_value_kernels import macroscopic_values_getter, macroscopic_values_setter

IN_PLACE_PATTERNS = ("aa", "esotwist", "esopull")
MAGIC = 3 / 16


def instruction_set(pack_bytes: int) -> str:
    """The one whose registers are as wide as polylbm's."""
    return "neon" if platform.machine() == "aarch64" else {64: "avx512", 32: "avx", 16: "sse"}[pack_bytes]


def compile_with_nvcc() -> None:
    """pystencils asks CuPy for Jitify, which takes minutes to read the headers of CUDA 13."""
    import cupy

    raw_kernel = cupy.RawKernel

    def kernel(code: str, name: str, options: tuple[str, ...] = (), **_: Any) -> Any:
        newer = tuple(option.replace("c++11", "c++17") for option in options)
        return raw_kernel(code, name, options=newer, backend="nvcc")

    cupy.RawKernel = kernel


class Peer:
    """A periodic, forced D3Q19 fluid in one streaming pattern."""

    def __init__(self, given: argparse.Namespace, pattern: str) -> None:
        self.given = given
        self.pattern = pattern
        self.dtype = "float32" if given.precision == "float" else "float64"
        self.target = ps.Target.GPU if given.backend == "gpu" else ps.Target.CPU
        self.data = ps.create_data_handling(
            (given.side,) * 3, periodicity=True, default_layout="fzyx", default_target=self.target
        )
        alignment = 64 if self.target == ps.Target.CPU else False
        self.pdfs = self.data.add_array("pdfs", values_per_cell=19, dtype=self.dtype, alignment=alignment)
        if self.target == ps.Target.GPU:
            self.align_on_gpu()
        self.velocity = self.data.add_array("velocity", values_per_cell=3, dtype=self.dtype)
        self.last = Timestep.EVEN

        stencil = lbmpy.LBStencil(lbmpy.Stencil.D3Q19)
        rates = [1 / (3 * given.viscosity + 0.5), 1 / (MAGIC / (3 * given.viscosity) + 0.5)]
        self.sweeps = {}
        for parity in (Timestep.EVEN, Timestep.ODD):
            model = lbmpy.LBMConfig(
                stencil=stencil,
                method=lbmpy.Method.TRT,
                relaxation_rates=rates,
                compressible=True,
                force=(given.force, 0, 0),
                force_model=lbmpy.ForceModel.GUO,
                streaming_pattern=pattern,
                timestep=parity,
            )
            tuning = lbmpy.LBMOptimisation(symbolic_field=self.pdfs, cse_global=True)
            rule = lbmpy.create_lb_update_rule(lbm_config=model, lbm_optimisation=tuning)
            self.sweeps[parity] = self.compiled(rule, **self.fastest_settings())
        self.method = rule.method
        self.exchange = LBMPeriodicityHandling(stencil, self.data, "pdfs", streaming_pattern=pattern)

    def align_on_gpu(self) -> None:
        """Starts each row's first inner cell on a cache line, as waLBerla would. pystencils does not."""
        import cupy

        stored = self.given.side + 2
        rows = cupy.zeros((19, stored, stored, (stored + 62) // 32 * 32), self.dtype)
        self.data.gpu_arrays["pdfs"] = aligned = rows[..., 31 : 31 + stored].T
        self.pdfs = ps.Field.create_from_numpy_array("pdfs", aligned, index_dimensions=1)

    def fastest_settings(self) -> dict[str, Any]:
        if self.target == ps.Target.GPU:
            return {"gpu_indexing_params": {"block_size": (128, 1, 1)}}
        vectors = {
            "instruction_set": instruction_set(self.given.pack_bytes),
            "assume_aligned": True,
            "assume_inner_stride_one": True,
            "assume_sufficient_line_padding": False,
        }
        return {"cpu_openmp": self.given.threads if self.given.threads > 1 else False, "cpu_vectorize_info": vectors}

    def compiled(self, assignments: Any, **settings: Any) -> Callable[[], None]:
        config = ps.CreateKernelConfig(
            target=self.target, data_type=self.dtype, default_number_float=self.dtype, ghost_layers=1, **settings
        )
        kernel = ps.create_kernel(assignments, config=config).compile()
        return partial(kernel, **(self.data.gpu_arrays if self.target == ps.Target.GPU else self.data.cpu_arrays))

    def stir(self) -> None:
        """The flow of `stirred.hpp`."""
        wave = 0.01 * np.sin(2 * np.pi * (np.arange(self.given.side) + 0.5) / self.given.side)
        inner = self.data.cpu_arrays["velocity"][1:-1, 1:-1, 1:-1]
        inner[..., 0], inner[..., 1], inner[..., 2] = wave[:, None], wave, wave[:, None, None]
        if self.target == ps.Target.GPU:
            self.data.to_gpu("velocity")
        start = macroscopic_values_setter(
            self.method, 1.0, self.velocity.center_vector, self.pdfs, self.pattern, self.last.next(), True
        )
        self.compiled(start)()

    def diagonal(self) -> list[float]:
        self.compiled(
            macroscopic_values_getter(self.method, None, self.velocity, self.pdfs, self.pattern, self.last.next(), True)
        )()
        if self.target == ps.Target.GPU:
            self.data.to_cpu("velocity")
        cells = np.arange(self.given.side) + 1
        return [float(value) for value in self.data.cpu_arrays["velocity"][cells, cells, cells].flat]

    def wait(self) -> None:
        if self.target == ps.Target.GPU:
            self.data.gpu_arrays["pdfs"].device.synchronize()

    def seconds(self, work: str, count: int) -> float:
        self.wait()
        start = time.perf_counter()
        for _ in range(count):
            self.last = self.last.next()
            self.sweeps[self.last]()
            if work == "step":
                self.exchange(self.last)
        self.wait()
        return (time.perf_counter() - start) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["cpu", "gpu"])
    parser.add_argument("precision", choices=["float", "double"])
    for name, kind in (("side", int), ("threads", int), ("viscosity", float), ("force", float), ("steps", int)):
        parser.add_argument(name, type=kind)
    parser.add_argument("pack_bytes", type=int)
    given = parser.parse_args()
    ps.cpu.cpujit.get_compiler_config()["flags"] += " " + os.environ.get("CXXFLAGS", "")
    if given.backend == "gpu":
        compile_with_nvcc()

    peers = [Peer(given, pattern) for pattern in IN_PLACE_PATTERNS]
    for peer in peers:
        peer.stir()
        peer.seconds("step", given.steps)
    print(json.dumps([peer.diagonal() for peer in peers]), flush=True)
    fastest = {
        work: min(peers, key=lambda peer: min(peer.seconds(work, 2) for _ in range(5))) for work in ("kernel", "step")
    }
    for line in sys.stdin:
        work, count = line.split()
        print(fastest[work].seconds(work, int(count)), flush=True)


if __name__ == "__main__":
    main()
