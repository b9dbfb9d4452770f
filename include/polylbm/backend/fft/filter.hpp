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
/// The fields have x fastest and the backend's `row_pitch`. A thin box lies in memory like one whose
/// axes start at `first_axis(cells)`, which is faster. Each backend's FFT header defines the class.
template <native_real Real, backend Backend>
class fourier_filter;

template <native_real Real>
struct alignas(2 * sizeof(Real)) wave {
  Real parts[2];
};

/// Padding to this many values keeps every row on a cache line, and in whole warps.
inline constexpr int transform_block = 32;

constexpr int in_whole_blocks(int values) {
  return (values + transform_block - 1) / transform_block * transform_block;
}

/// Sheets of real values, with packed rows, and their `columns/2 + 1` by `rows` waves.
struct sheet_batch {
  int columns;
  int rows;
  int count;

  // From one sheet to the next.
  [[nodiscard]] constexpr int real_pitch() const { return in_whole_blocks(columns * rows); }
  [[nodiscard]] constexpr int wave_pitch() const { return in_whole_blocks((columns / 2 + 1) * rows); }
};

// The local steps of a split filter. Each has `forward()` and `backward()`, and does not normalise.

/// Made from `(backend, batch, values, waves)`. Going backward ruins the waves.
template <native_real Real, backend Backend>
class sheet_transforms;

/// Made from `(backend, rows, columns, waves)`, with whole blocks of columns. It transforms each in place.
template <native_real Real, backend Backend>
class column_transforms;

template <native_real Real>
POLYLBM_HOST_DEVICE void scale_wave(Real* parts, Real factor) {
  parts[0] *= factor;
  parts[1] *= factor;
}

}  // namespace polylbm::detail
