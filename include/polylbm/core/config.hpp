#pragma once

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1205
#error "polylbm needs nvcc 12.6 or later; older ones fail on its templates"
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error \
    "polylbm needs a GPU of compute capability 7.0 or later; pass -arch=native, or set CMAKE_CUDA_ARCHITECTURES"
#endif

#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
#define POLYLBM_CHECKING_BUILD
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POLYLBM_CHECKING_BUILD
#endif
#endif

// POLYLBM_FLATTEN inlines all that a function calls, and POLYLBM_UNROLL unrolls the loop after it. A cell body
// needs both to stay in registers, and to lose its look-ups in the stencil. Under a sanitizer they only
// multiply the build time.
#ifdef POLYLBM_CHECKING_BUILD
#define POLYLBM_FLATTEN
#else
#define POLYLBM_FLATTEN __attribute__((flatten))
#endif

#if defined(POLYLBM_CHECKING_BUILD) && !defined(__CUDA_ARCH__)
#define POLYLBM_UNROLL
#elif defined(__CUDA_ARCH__) || defined(__clang__)
#define POLYLBM_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
// nvcc passes this pragma on to the host compiler, but warns that it does not know it.
#define POLYLBM_UNROLL                                                                    \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 32") \
      _Pragma("nv_diagnostic pop")
#else
#define POLYLBM_UNROLL _Pragma("GCC unroll 32")
#endif

/// Marks a part of a cell body for clang, which flattens only one level of calls.
#if defined(__clang__) && !defined(POLYLBM_CHECKING_BUILD)
#define POLYLBM_CELL_CODE __attribute__((always_inline, flatten))
#else
#define POLYLBM_CELL_CODE
#endif

/// Marks a function that runs on both backends. A policy's cell functions need it to run on the GPU.
#if defined(__CUDACC__)
#define POLYLBM_HOST_DEVICE __host__ __device__
#else
#define POLYLBM_HOST_DEVICE POLYLBM_CELL_CODE
#endif

/// Marks a function of an instruction or two, which the compiler then need not weigh. g++ may leave the lambdas
/// of a long one as calls, even in a flattened kernel.
#define POLYLBM_INLINE inline __attribute__((always_inline))

// POLYLBM_SIMD says that the turns of the loop after it are independent. POLYLBM_FUSE starts a block whose
// products and sums may fuse with those of other blocks, as they do under g++ anyway.
#ifdef __clang__
#define POLYLBM_SIMD  // clang warns of each marked loop that it cannot vectorise
#define POLYLBM_FUSE _Pragma("clang fp contract(fast)")
#else
#define POLYLBM_SIMD _Pragma("omp simd")
#define POLYLBM_FUSE
#endif

/// Marks a large cell function that the host compiles once and whole, instead of into each of its callers.
#ifdef __CUDA_ARCH__
#define POLYLBM_COMPILED_ONCE
#else
#define POLYLBM_COMPILED_ONCE __attribute__((noinline)) POLYLBM_FLATTEN
#endif

/// Marks such a function whose loop is longer than a core looks ahead. On x86, g++ interleaves its chains of
/// arithmetic only when asked to.
#if defined(__clang__) || defined(__CUDA_ARCH__) || defined(POLYLBM_CHECKING_BUILD)
#define POLYLBM_LONG_KERNEL POLYLBM_COMPILED_ONCE
#else
#define POLYLBM_LONG_KERNEL POLYLBM_COMPILED_ONCE __attribute__((optimize("schedule-insns", "sched-pressure")))
#endif

/// Marks host code that sets something up or checks it. A copy in each caller would only lengthen the build.
#define POLYLBM_OUT_OF_LINE __attribute__((noinline))
