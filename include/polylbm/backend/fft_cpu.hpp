#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/backend/fourier_filter.hpp>
#include <polylbm/core/errors.hpp>

#include <fftw3.h>
#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <type_traits>

namespace polylbm::detail {

template <native_real Real>
struct fftw_calls;

template <>
struct fftw_calls<float> {
  using complex = fftwf_complex;
  using plan = fftwf_plan_s;
  static constexpr auto plan_forward = fftwf_plan_dft_r2c_2d;
  static constexpr auto plan_backward = fftwf_plan_dft_c2r_2d;
  static constexpr auto plan_lines = fftwf_plan_many_dft;
  static constexpr auto forward = fftwf_execute_dft_r2c;
  static constexpr auto backward = fftwf_execute_dft_c2r;
  static constexpr auto lines = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct fftw_calls<double> {
  using complex = fftw_complex;
  using plan = fftw_plan_s;
  static constexpr auto plan_forward = fftw_plan_dft_r2c_2d;
  static constexpr auto plan_backward = fftw_plan_dft_c2r_2d;
  static constexpr auto plan_lines = fftw_plan_many_dft;
  static constexpr auto forward = fftw_execute_dft_r2c;
  static constexpr auto backward = fftw_execute_dft_c2r;
  static constexpr auto lines = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

/// Of FFTW's calls only those that execute a plan are thread-safe.
inline std::mutex fftw_planner;

/// Transforms each slab across z, then filters the lines along z a sheet at a time, and transforms the slabs
/// back. Each piece fits a cache and has the same plan on any thread. Plans are estimated, never timed, so
/// results repeat bit for bit.
template <native_real Real>
class fourier_filter<Real, cpu> {
  using fftw = fftw_calls<Real>;
  using complex = typename fftw::complex;

 public:
  fourier_filter(cpu backend, extents cells)
      : cells_(cells),
        waves_(cells.x / 2 + 1),
        slab_pitch_(aligned(std::size_t{2} * waves_ * cells.y)),
        scratch_pitch_(
            aligned(std::max(std::size_t{2} * waves_ * cells.z, std::size_t{1} * cells.x * cells.y))),
        threads_(std::min(omp_get_max_threads(), std::max(cells.y, cells.z))),
        spectrum_(backend, slab_pitch_ * cells.z),
        scratch_(backend, scratch_pitch_ * threads_) {
    const std::scoped_lock lock(fftw_planner);
    forward_ = checked(fftw::plan_forward(cells.y, cells.x, scratch_.data(), slab(0), FFTW_ESTIMATE));
    backward_ = checked(fftw::plan_backward(cells.y, cells.x, slab(0), scratch_.data(), FFTW_ESTIMATE));
    const auto plan_lines = [&](int sign) {
      complex* const sheet = as_complex(scratch_.data());
      return checked(fftw::plan_lines(1, &cells.z, waves_, sheet, nullptr, waves_, 1, sheet, nullptr, waves_, 1,
                                      sign, FFTW_ESTIMATE));
    };
    lines_forward_ = plan_lines(FFTW_FORWARD);
    lines_backward_ = plan_lines(FFTW_BACKWARD);
  }

  template <wave_gain<Real> Gain>
  void apply(const Real* from, Real* to, const Gain& gain) {
    const std::size_t area = std::size_t{1} * cells_.x * cells_.y;
    with_scratch(cells_.z, [&](int z, Real* scratch) {
      std::copy_n(from + z * area, area, scratch);
      fftw::forward(forward_.get(), scratch, slab(z));
    });
    with_scratch(cells_.y, [&](int y, Real* scratch) { filter_sheet(y, scratch, gain); });
    with_scratch(cells_.z, [&](int z, Real* scratch) {
      fftw::backward(backward_.get(), slab(z), scratch);
      std::copy_n(scratch, area, to + z * area);
    });
  }

  [[nodiscard]] std::size_t bytes() const { return spectrum_.bytes() + scratch_.bytes(); }

 private:
  struct release {
    void operator()(typename fftw::plan* made) const {
      const std::scoped_lock lock(fftw_planner);
      fftw::destroy(made);
    }
  };
  using plan = std::unique_ptr<typename fftw::plan, release>;

  /// A plan runs on other arrays only if they are aligned as its own were.
  static std::size_t aligned(std::size_t values) { return (values + cache_line - 1) / cache_line * cache_line; }

  static plan checked(typename fftw::plan* made) {
    if (made == nullptr) fail<std::runtime_error>("FFTW could not make a plan");
    return plan(made);
  }

  static complex* as_complex(Real* values) { return reinterpret_cast<complex*>(values); }
  [[nodiscard]] complex* slab(int z) const { return as_complex(spectrum_.data() + z * slab_pitch_); }

  template <std::invocable<int, Real*> Body>
  void with_scratch(int count, const Body& body) const {
    share_among_threads(threads_, box(cells_).volume() / threads_, [&](std::int64_t thread) {
      for (auto k = thread * count / threads_; k < (thread + 1) * count / threads_; ++k)
        body(static_cast<int>(k), scratch_.data() + thread * scratch_pitch_);
    });
  }

  template <wave_gain<Real> Gain>
  POLYLBM_COMPILED_ONCE void filter_sheet(int y, Real* sheet, const Gain gain) const {
    const std::size_t row = std::size_t{2} * waves_;
    for (int z = 0; z < cells_.z; ++z)
      std::copy_n(spectrum_.data() + z * slab_pitch_ + y * row, row, sheet + z * row);
    fftw::lines(lines_forward_.get(), as_complex(sheet), as_complex(sheet));
    for (int z = 0; z < cells_.z; ++z) {
      Real* const line = sheet + z * row;
      for_each_lane(waves_, [&](int x) { scale_wave(line + 2 * x, gain(cell{x, y, z})); });
    }
    fftw::lines(lines_backward_.get(), as_complex(sheet), as_complex(sheet));
    for (int z = 0; z < cells_.z; ++z)
      std::copy_n(sheet + z * row, row, spectrum_.data() + z * slab_pitch_ + y * row);
  }

  extents cells_;
  int waves_;  ///< along x; the others are their conjugates
  std::size_t slab_pitch_;
  std::size_t scratch_pitch_;
  int threads_;
  buffer<Real, cpu> spectrum_;
  buffer<Real, cpu> scratch_;
  plan forward_;
  plan backward_;
  plan lines_forward_;
  plan lines_backward_;
};

}  // namespace polylbm::detail
