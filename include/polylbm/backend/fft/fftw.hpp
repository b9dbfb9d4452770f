#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/precision.hpp>

#include <fftw3.h>

#include <memory>
#include <mutex>
#include <stdexcept>

// FFTW's calls and plans, in either precision.

namespace polylbm::detail {

template <native_real Real>
struct fftw_calls;

template <>
struct fftw_calls<float> {
  using complex = fftwf_complex;
  using plan = fftwf_plan_s;
  static constexpr auto make = fftwf_plan_many_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto make_sheet = fftwf_plan_dft_r2c_2d;
  static constexpr auto execute_sheet = fftwf_execute_dft_r2c;
  static constexpr auto make_sheet_back = fftwf_plan_dft_c2r_2d;
  static constexpr auto execute_sheet_back = fftwf_execute_dft_c2r;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct fftw_calls<double> {
  using complex = fftw_complex;
  using plan = fftw_plan_s;
  static constexpr auto make = fftw_plan_many_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto make_sheet = fftw_plan_dft_r2c_2d;
  static constexpr auto execute_sheet = fftw_execute_dft_r2c;
  static constexpr auto make_sheet_back = fftw_plan_dft_c2r_2d;
  static constexpr auto execute_sheet_back = fftw_execute_dft_c2r;
  static constexpr auto destroy = fftw_destroy_plan;
};

/// Of FFTW's calls only those that execute a plan are thread-safe.
inline std::mutex fftw_planner;

/// Plans are estimated, never timed, so results repeat bit for bit. They run on any arrays that start on a
/// cache line, as those that they are made with must.
template <native_real Real>
class estimated_plan {
  using fftw = fftw_calls<Real>;

 public:
  template <class Planner, class... Arguments>
  explicit estimated_plan(Planner make, Arguments... arguments) {
    const std::scoped_lock lock(fftw_planner);
    plan_.reset(make(arguments..., FFTW_ESTIMATE));
    if (!plan_) fail<std::runtime_error>("FFTW could not make a plan");
  }

  [[nodiscard]] auto* get() const { return plan_.get(); }

 private:
  struct release {
    void operator()(typename fftw::plan* made) const {
      const std::scoped_lock lock(fftw_planner);
      fftw::destroy(made);
    }
  };

  std::unique_ptr<typename fftw::plan, release> plan_;
};

template <native_real Real>
auto* as_complex(Real* parts) {
  return reinterpret_cast<typename fftw_calls<Real>::complex*>(parts);
}

/// Complex transforms of `count` lines, to and fro.
template <native_real Real>
class line_transforms {
  using fftw = fftw_calls<Real>;

 public:
  struct lines {
    int length;
    int count;
    int stride;    ///< within a line
    int distance;  ///< between two lines
  };

  line_transforms(lines all, Real* from, Real* to)
      : forward_(make(all, from, to, FFTW_FORWARD)), backward_(make(all, from, to, FFTW_BACKWARD)) {}

  void forward(Real* from, Real* to) const { fftw::execute(forward_.get(), as_complex(from), as_complex(to)); }
  void backward(Real* from, Real* to) const {
    fftw::execute(backward_.get(), as_complex(from), as_complex(to));
  }

 private:
  static estimated_plan<Real> make(lines all, Real* from, Real* to, int sign) {
    return estimated_plan<Real>(fftw::make, 1, &all.length, all.count, as_complex(from), nullptr, all.stride,
                                all.distance, as_complex(to), nullptr, all.stride, all.distance, sign);
  }

  estimated_plan<Real> forward_;
  estimated_plan<Real> backward_;
};

}  // namespace polylbm::detail
