#pragma once

// The Poisson solver that needs FFTW, and under nvcc cuFFT. Link `polylbm::fft`.

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // the caller may have global names like ours

#include <polylbm/backend/fft/cpu.hpp>
#include <polylbm/ek/poisson/spectral.hpp>

#ifdef __CUDACC__
#include <polylbm/backend/fft/gpu.hpp>
#endif

#include <string_view>

namespace polylbm {

/// Inverts the 7-point Laplacian of a periodic box exactly, for one permittivity and no electrodes. A uniform
/// background cancels any net charge, and the mean potential is 0. On one rank it does not wait for the GPU.
struct fft_poisson {
  static constexpr std::string_view name = "fft_poisson";

  template <backend Backend, detail::native_real Real>
  [[nodiscard]] static detail::spectral_solver<Real, Backend> solver(Backend backend,
                                                                     const poisson_problem<Real>& problem) {
    return {backend, detail::domain(problem.charge.cells().size())};
  }
};

template <detail::native_real Real>
struct detail::split_solver<fft_poisson, Real> {
  template <backend Backend>
  static spectral_solver<Real, Backend> make(fft_poisson /*policy*/, Backend backend, const domain& parts) {
    return {backend, parts};
  }
};

}  // namespace polylbm

#pragma GCC diagnostic pop
