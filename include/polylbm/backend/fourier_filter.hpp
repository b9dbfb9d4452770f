#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>

#include <concepts>

namespace polylbm::detail {

/// The real factor for the wave with these numbers, each from 0 to one less than the box's side.
template <class Gain, class Real>
concept wave_gain = requires(const Gain& gain) {
  { gain(cell{}) } -> std::same_as<Real>;
};

/// `apply(from, to, gain)` multiplies each wave of a periodic field by its gain, and by the number of cells.
/// The fields have x fastest and the backend's `row_pitch`. Each backend's FFT header defines it.
template <native_real Real, backend Backend>
class fourier_filter;

template <native_real Real>
POLYLBM_HOST_DEVICE void scale_wave(Real* parts, Real factor) {
  parts[0] *= factor;
  parts[1] *= factor;
}

}  // namespace polylbm::detail
