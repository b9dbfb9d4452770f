#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/fourier_filter.hpp>
#include <polylbm/backend/gpu.hpp>
#include <polylbm/core/errors.hpp>

#include <cufft.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string_view>

namespace polylbm::detail {

inline void check_cufft(cufftResult status, std::string_view action) {
  if (status == CUFFT_ALLOC_FAILED) fail<out_of_memory>("cuFFT could not ", action, ": too little GPU memory");
  if (status != CUFFT_SUCCESS)
    fail<std::runtime_error>("cuFFT could not ", action, ": cufftResult ", static_cast<int>(status));
}

template <native_real Real>
struct alignas(2 * sizeof(Real)) wave {
  Real parts[2];
};

template <native_real Real, wave_gain<Real> Gain>
struct apply_gain {
  wave<Real>* spectrum;
  extents waves;
  Gain gain;

  POLYLBM_HOST_DEVICE void operator()(cell number) const {
    wave<Real>& stored = spectrum[(std::int64_t{number.z} * waves.y + number.y) * waves.x + number.x];
    wave<Real> scaled = stored;
    scale_wave(scaled.parts, gain(number));
    stored = scaled;
  }
};

template <native_real Real>
class fourier_filter<Real, gpu> {
  static constexpr bool single = sizeof(Real) == 4;

 public:
  fourier_filter(gpu backend, extents cells)
      : backend_(backend), waves_{cells.x / 2 + 1, cells.y, cells.z}, spectrum_(backend, box(waves_).volume()) {
    long long sides[] = {cells.z, cells.y, cells.x};
    long long real_sides[] = {cells.z, cells.y, row_pitch(backend, cells.x)};
    long long wave_sides[] = {cells.z, cells.y, waves_.x};
    std::size_t work_bytes = 0;
    const auto make = [&](cufftType type, long long* from, long long* to) {
      cufftHandle handle = 0;
      check_cufft(cufftCreate(&handle), "create a plan");
      plan made(new cufftHandle(handle));
      std::size_t needed = 0;
      check_cufft(cufftSetAutoAllocation(handle, 0), "leave a plan without memory");
      check_cufft(cufftMakePlanMany64(handle, 3, sides, from, 1, from[0] * from[1] * from[2], to, 1,
                                      to[0] * to[1] * to[2], type, 1, &needed),
                  "make a plan");
      check_cufft(cufftSetStream(handle, backend.stream()), "use the stream");
      work_bytes = std::max(work_bytes, needed);
      return made;
    };
    forward_ = make(single ? CUFFT_R2C : CUFFT_D2Z, real_sides, wave_sides);
    backward_ = make(single ? CUFFT_C2R : CUFFT_Z2D, wave_sides, real_sides);
    work_ = buffer<std::byte, gpu>(backend, std::max<std::size_t>(work_bytes, 1));  // the plans run in turn
    check_cufft(cufftSetWorkArea(*forward_, work_.data()), "use the work area");
    check_cufft(cufftSetWorkArea(*backward_, work_.data()), "use the work area");
  }

  /// A transform of real values with a stride of 1 leaves them as they were.
  template <wave_gain<Real> Gain>
  void apply(const Real* from, Real* to, const Gain& gain) {
    check_cufft(forward(const_cast<Real*>(from)), "transform");
    for_each_cell(backend_, box(waves_), apply_gain<Real, Gain>{spectrum_.data(), waves_, gain});
    check_cufft(backward(to), "transform back");
  }

  [[nodiscard]] std::size_t bytes() const { return spectrum_.bytes() + work_.bytes(); }

 private:
  struct release {
    void operator()(const cufftHandle* handle) const {
      cufftDestroy(*handle);
      delete handle;
    }
  };
  using plan = std::unique_ptr<cufftHandle, release>;

  [[nodiscard]] auto* spectrum() const {
    return reinterpret_cast<std::conditional_t<single, cufftComplex, cufftDoubleComplex>*>(spectrum_.data());
  }

  cufftResult forward(Real* values) const {
    if constexpr (single) {
      return cufftExecR2C(*forward_, values, spectrum());
    } else {
      return cufftExecD2Z(*forward_, values, spectrum());
    }
  }

  cufftResult backward(Real* values) const {
    if constexpr (single) {
      return cufftExecC2R(*backward_, spectrum(), values);
    } else {
      return cufftExecZ2D(*backward_, spectrum(), values);
    }
  }

  gpu backend_;
  extents waves_;
  buffer<wave<Real>, gpu> spectrum_;
  buffer<std::byte, gpu> work_;
  plan forward_;
  plan backward_;
};

}  // namespace polylbm::detail
