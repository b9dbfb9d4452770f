#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/fft/filter.hpp>
#include <polylbm/backend/gpu.hpp>
#include <polylbm/core/errors.hpp>

#include <cufft.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

namespace polylbm::detail {

inline void check_cufft(cufftResult status, std::string_view action) {
  if (status == CUFFT_ALLOC_FAILED) fail<out_of_memory>("cuFFT could not ", action, ": too little GPU memory");
  if (status != CUFFT_SUCCESS)
    fail<std::runtime_error>("cuFFT could not ", action, ": cufftResult ", static_cast<int>(status));
}

template <native_real Real, wave_gain<Real> Gain>
struct apply_gain {
  wave<Real>* spectrum;
  extents waves;
  Gain gain;

  POLYLBM_HOST_DEVICE void operator()(cell number) const {
    wave<Real>& stored = spectrum[memory_index(box(waves), number)];
    wave<Real> scaled = stored;
    scale_wave(scaled.parts, gain(number));
    stored = scaled;
  }
};

/// Where a transform's values lie.
template <int Rank>
struct fft_layout {
  long long sides[Rank];  ///< as stored, the slowest first
  long long stride = 1;
  long long distance = 0;  ///< between two transforms
};

/// cuFFT's plans on one stream. They run in turn, so they share their work area.
template <native_real Real>
class cufft_plans {
  static constexpr bool single = sizeof(Real) == 4;
  using complex = std::conditional_t<single, cufftComplex, cufftDoubleComplex>;

 public:
  /// From real values to waves and back.
  template <int Rank>
  cufft_plans(gpu backend, fft_layout<Rank> size, fft_layout<Rank> values, fft_layout<Rank> waves, int count)
      : forward_(make(backend, single ? CUFFT_R2C : CUFFT_D2Z, size, values, waves, count)),
        backward_(make(backend, single ? CUFFT_C2R : CUFFT_Z2D, size, waves, values, count)),
        work_(backend, work_bytes_) {
    check_cufft(cufftSetWorkArea(*forward_, work_.data()), "use the work area");
    check_cufft(cufftSetWorkArea(*backward_, work_.data()), "use the work area");
  }

  /// Complex lines, in place.
  cufft_plans(gpu backend, fft_layout<1> lines, int count)
      : forward_(make(backend, single ? CUFFT_C2C : CUFFT_Z2Z, lines, lines, lines, count)),
        work_(backend, work_bytes_) {
    check_cufft(cufftSetWorkArea(*forward_, work_.data()), "use the work area");
  }

  /// Real values with a stride of 1 are left as they were.
  void forward(const Real* values, wave<Real>* waves) const {
    const auto run = pick(cufftExecR2C, cufftExecD2Z);
    check_cufft(run(*forward_, const_cast<Real*>(values), reinterpret_cast<complex*>(waves)), "transform");
  }

  void backward(wave<Real>* waves, Real* values) const {
    const auto run = pick(cufftExecC2R, cufftExecZ2D);
    check_cufft(run(*backward_, reinterpret_cast<complex*>(waves), values), "transform back");
  }

  void in_place(wave<Real>* waves, int direction) const {
    auto* const lines = reinterpret_cast<complex*>(waves);
    check_cufft(pick(cufftExecC2C, cufftExecZ2Z)(*forward_, lines, lines, direction), "transform");
  }

 private:
  struct release {
    void operator()(const cufftHandle* handle) const {
      cufftDestroy(*handle);
      delete handle;
    }
  };
  using plan = std::unique_ptr<cufftHandle, release>;

  static auto pick(auto in_float, auto in_double) {
    return std::get < single ? 0 : 1 > (std::pair(in_float, in_double));
  }

  template <int Rank>
  plan make(gpu backend, cufftType type, fft_layout<Rank> size, fft_layout<Rank> from, fft_layout<Rank> to,
            int count) {
    cufftHandle handle = 0;
    check_cufft(cufftCreate(&handle), "create a plan");
    plan made(new cufftHandle(handle));
    std::size_t needed = 0;
    check_cufft(cufftSetAutoAllocation(handle, 0), "leave a plan without memory");
    check_cufft(cufftMakePlanMany64(handle, Rank, size.sides, from.sides, from.stride, from.distance, to.sides,
                                    to.stride, to.distance, type, count, &needed),
                "make a plan");
    check_cufft(cufftSetStream(handle, backend.stream()), "use the stream");
    work_bytes_ = std::max(work_bytes_, needed);
    return made;
  }

  std::size_t work_bytes_ = 1;
  plan forward_;
  plan backward_;
  buffer<std::byte, gpu> work_;
};

template <native_real Real>
class fourier_filter<Real, gpu> {
 public:
  static constexpr int first_axis(extents /*cells*/) { return 0; }

  fourier_filter(gpu backend, extents cells)
      : backend_(backend),
        waves_{cells.x / 2 + 1, cells.y, cells.z},
        spectrum_(backend, box(waves_).volume()),
        plans_(backend, packed(cells), packed({row_pitch(backend, cells.x), cells.y, cells.z}), packed(waves_),
               1) {}

  template <wave_gain<Real> Gain>
  void apply(const Real* from, Real* to, const Gain& gain) {
    plans_.forward(from, spectrum_.data());
    for_each_cell(backend_, box(waves_), apply_gain<Real, Gain>{spectrum_.data(), waves_, gain});
    plans_.backward(spectrum_.data(), to);
  }

 private:
  static fft_layout<3> packed(extents size) { return {{size.z, size.y, size.x}, 1, box(size).volume()}; }

  gpu backend_;
  extents waves_;
  buffer<wave<Real>, gpu> spectrum_;
  cufft_plans<Real> plans_;
};

template <native_real Real>
class sheet_transforms<Real, gpu> {
 public:
  sheet_transforms(gpu backend, sheet_batch all, Real* values, wave<Real>* waves)
      : values_(values),
        waves_(waves),
        plans_(backend, fft_layout<2>{{all.rows, all.columns}}, {{all.rows, all.columns}, 1, all.real_pitch()},
               {{all.rows, all.columns / 2 + 1}, 1, all.wave_pitch()}, all.count) {}

  void forward() const { plans_.forward(values_, waves_); }
  void backward() const { plans_.backward(waves_, values_); }

 private:
  Real* values_;
  wave<Real>* waves_;
  cufft_plans<Real> plans_;
};

template <native_real Real>
class column_transforms<Real, gpu> {
 public:
  column_transforms(gpu backend, int rows, int columns, wave<Real>* waves)
      : waves_(waves), plans_(backend, {{rows}, columns, 1}, columns) {}

  void forward() const { plans_.in_place(waves_, CUFFT_FORWARD); }
  void backward() const { plans_.in_place(waves_, CUFFT_INVERSE); }

 private:
  wave<Real>* waves_;
  cufft_plans<Real> plans_;
};

}  // namespace polylbm::detail
