#pragma once

#include <support/catch.hpp>

#include <cuda_runtime.h>

namespace test {

/// A stream, and the last graph that was captured on it.
struct recording_stream {
  recording_stream() { REQUIRE(cudaStreamCreate(&stream) == cudaSuccess); }
  recording_stream(const recording_stream&) = delete;
  ~recording_stream() {
    if (runnable != nullptr) cudaGraphExecDestroy(runnable);
    cudaStreamDestroy(stream);
  }

  template <class Work>
  cudaError_t capture(const Work& work) {
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    work();
    cudaGraph_t graph = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream, &graph);
    cudaGetLastError();
    if (status != cudaSuccess) return status;
    REQUIRE(cudaGraphInstantiate(&runnable, graph) == cudaSuccess);
    return cudaGraphDestroy(graph);
  }

  void replay(int times) const {
    for (int k = 0; k < times; ++k) REQUIRE(cudaGraphLaunch(runnable, stream) == cudaSuccess);
  }

  cudaStream_t stream = nullptr;
  cudaGraphExec_t runnable = nullptr;
};

}  // namespace test
