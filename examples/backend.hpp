#pragma once

#include <polylbm/polylbm.hpp>

// The examples run on the GPU when nvcc compiles them.
#ifdef __CUDACC__
using example_backend = polylbm::gpu;
#else
using example_backend = polylbm::cpu;
#endif
