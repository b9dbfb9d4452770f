#pragma once

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1205
#error "polylbm needs nvcc 12.6 or later; older ones fail on its templates"
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error \
    "polylbm needs a GPU of compute capability 7.0 or later; pass -arch=native, or set CMAKE_CUDA_ARCHITECTURES"
#endif

// POLYLBM_FLATTEN inlines all that a function calls, and POLYLBM_UNROLL unrolls the loop after it. A cell body
// needs both to vectorise, and to lose its look-ups in the stencil. Under a sanitizer they only multiply the
// build time.
#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
#define POLYLBM_FLATTEN
#else
#define POLYLBM_FLATTEN __attribute__((flatten))
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define POLYLBM_UNROLL _Pragma("unroll")
#elif defined(__SANITIZE_ADDRESS__)
#define POLYLBM_UNROLL
#elif defined(__CUDACC__)
// nvcc passes this pragma on to the host compiler, but warns that it does not know it.
#define POLYLBM_UNROLL                                                                    \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 32") \
      _Pragma("nv_diagnostic pop")
#else
#define POLYLBM_UNROLL _Pragma("GCC unroll 32")
#endif

/// Marks a function that runs on both backends. A policy's cell functions need it to run on the GPU.
#if defined(__CUDACC__)
#define POLYLBM_HOST_DEVICE __host__ __device__
#elif defined(__clang__)
#define POLYLBM_HOST_DEVICE POLYLBM_FLATTEN  // clang flattens one level of calls at a time
#else
#define POLYLBM_HOST_DEVICE
#endif

/// Marks a large cell function that the host compiles once and whole, instead of into each of its callers.
#ifdef __CUDA_ARCH__
#define POLYLBM_COMPILED_ONCE
#else
#define POLYLBM_COMPILED_ONCE __attribute__((noinline)) POLYLBM_FLATTEN
#endif

/// Marks host code that sets something up or checks it. A copy in each caller would only lengthen the build.
#define POLYLBM_OUT_OF_LINE __attribute__((noinline))
