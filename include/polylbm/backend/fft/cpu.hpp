#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/backend/fft/fftw.hpp>
#include <polylbm/backend/fft/filter.hpp>
#include <polylbm/core/errors.hpp>

#include <omp.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>

namespace polylbm::detail {

template <native_real Real>
class sheet_transforms<Real, cpu> {
  using fftw = fftw_calls<Real>;

 public:
  sheet_transforms(cpu /*backend*/, sheet_batch all, Real* values, wave<Real>* waves)
      : all_(all),
        values_(values),
        waves_(waves),
        forward_(fftw::make_sheet, all.rows, all.columns, values, as_complex(waves->parts)),
        backward_(fftw::make_sheet_back, all.rows, all.columns, as_complex(waves->parts), values) {}

  void forward() const {
    for_each_sheet([&](Real* values, auto* waves) { fftw::execute_sheet(forward_.get(), values, waves); });
  }
  void backward() const {
    for_each_sheet(
        [&](Real* values, auto* waves) { fftw::execute_sheet_back(backward_.get(), waves, values); });
  }

 private:
  template <std::invocable<Real*, typename fftw::complex*> Body>
  void for_each_sheet(const Body& body) const {
    share_among_threads(all_.count, all_.real_pitch(), [&](std::int64_t k) {
      body(values_ + k * all_.real_pitch(), as_complex(waves_[k * all_.wave_pitch()].parts));
    });
  }

  sheet_batch all_;
  Real* values_;
  wave<Real>* waves_;
  estimated_plan<Real> forward_;
  estimated_plan<Real> backward_;
};

/// A block of columns at a time.
template <native_real Real>
class column_transforms<Real, cpu> {
 public:
  column_transforms(cpu /*backend*/, int rows, int columns, wave<Real>* waves)
      : rows_(rows),
        columns_(columns),
        waves_(waves),
        block_({rows, transform_block, columns, 1}, waves->parts, waves->parts) {}

  void forward() const {
    for_each_block([&](Real* parts) { block_.forward(parts, parts); });
  }
  void backward() const {
    for_each_block([&](Real* parts) { block_.backward(parts, parts); });
  }

 private:
  template <std::invocable<Real*> Body>
  void for_each_block(const Body& body) const {
    share_among_threads(columns_ / transform_block, std::int64_t{rows_} * transform_block,
                        [&](std::int64_t k) { body(waves_[k * transform_block].parts); });
  }

  int rows_;
  int columns_;
  wave<Real>* waves_;
  line_transforms<Real> block_;
};

/// Transforms each slab across z, then filters the lines along z a sheet at a time, and transforms the slabs
/// back. Each piece fits a cache and has the same plan on any thread.
///
/// Two real rows a and b go through one complex transform, as a + ib. FFTW's estimated plans for real data take
/// up to three times as long.
template <native_real Real>
class fourier_filter<Real, cpu> {
 public:
  static constexpr int first_axis(extents cells) { return consecutive_axis(cells); }

  fourier_filter(cpu backend, extents cells)
      : cells_(cells),
        pairs_((cells.y + 1) / 2),
        waves_(cells.x / 2 + 1),
        columns_(waves_ < 16 ? waves_ : (waves_ + 3) / 4 * 4),
        row_(2 * columns_),
        slab_(aligned(row_ * 2 * pairs_)),
        piece_(aligned(std::max(row_ * cells.z, std::size_t{2} * cells.x * pairs_))),
        threads_(std::min(omp_get_max_threads(), std::max(cells.y, cells.z))),
        spectrum_(backend, slab_ * cells.z),
        scratch_(backend, 2 * piece_ * threads_),
        along_x_({cells.x, pairs_, 1, cells.x}, scratch_.data(), scratch_.data() + piece_),
        along_y_({cells.y, columns_, columns_, 1}, spectrum_.data(), spectrum_.data()),
        along_z_({cells.z, columns_, columns_, 1}, scratch_.data(), scratch_.data()) {
    with_scratch(cells.z, [&](int z, Real* /*scratch*/) { std::fill_n(waves(0, z), slab_, 0); });
  }

  template <wave_gain<Real> Gain>
  void apply(const Real* from, Real* to, const Gain& gain) {
    const std::size_t area = std::size_t{1} * cells_.x * cells_.y;
    with_scratch(cells_.z,
                 [&](int z, Real* scratch) { transform_slab(from + z * area, waves(0, z), scratch); });
    with_scratch(cells_.y, [&](int y, Real* scratch) { filter_sheet(y, scratch, gain); });
    with_scratch(cells_.z, [&](int z, Real* scratch) { restore_slab(waves(0, z), to + z * area, scratch); });
  }

 private:
  static std::size_t aligned(std::size_t values) { return (values + cache_line - 1) / cache_line * cache_line; }

  [[nodiscard]] Real* waves(int y, int z) const { return spectrum_.data() + z * slab_ + y * row_; }

  template <std::invocable<int, Real*> Body>
  void with_scratch(int count, const Body& body) const {
    share_among_threads(threads_, box(cells_).volume() / threads_, [&](std::int64_t thread) {
      for (auto k = thread * count / threads_; k < (thread + 1) * count / threads_; ++k)
        body(static_cast<int>(k), scratch_.data() + 2 * thread * piece_);
    });
  }

  /// Calls `body(x, own, opposite)` with the two parts of wave x and of wave −x in a complex row.
  template <std::invocable<int, Real*, Real*> Body>
  void for_each_wave(Real* row, const Body& body) const {
    Real* const end = row + 2 * cells_.x;
    body(0, row, row);
    for_each_lane(waves_ - 1, [&](int lane) { body(lane + 1, row + 2 * (lane + 1), end - 2 * (lane + 1)); });
  }

  /// With Z the transform of a + ib, A(k) = (Z(k) + Z*(−k))/2 and B(k) = (Z(k) − Z*(−k))/2i.
  POLYLBM_COMPILED_ONCE void transform_slab(const Real* from, Real* slab, Real* scratch) const {
    const std::size_t length = cells_.x;
    for (int y = 0; y < cells_.y; y += 2) {
      const Real* const a = from + y * length;
      const Real* const b = y + 1 < cells_.y ? a + length : a;
      Real* const both = scratch + y * length;
      for_each_lane(cells_.x, [&](int x) {
        both[2 * x] = a[x] / 2;
        both[2 * x + 1] = b[x] / 2;
      });
    }
    along_x_.forward(scratch, scratch + piece_);
    for (int y = 0; y < cells_.y; y += 2) {
      Real* const a = slab + y * row_;
      Real* const b = a + row_;
      for_each_wave(scratch + piece_ + y * length, [&](int x, const Real* own, const Real* opposite) {
        a[2 * x] = own[0] + opposite[0];
        a[2 * x + 1] = own[1] - opposite[1];
        b[2 * x] = own[1] + opposite[1];
        b[2 * x + 1] = opposite[0] - own[0];
      });
    }
    along_y_.forward(slab, slab);
  }

  POLYLBM_COMPILED_ONCE void restore_slab(Real* slab, Real* to, Real* scratch) const {
    const std::size_t length = cells_.x;
    along_y_.backward(slab, slab);
    for (int y = 0; y < cells_.y; y += 2) {
      const Real* const a = slab + y * row_;
      const Real* const b = y + 1 < cells_.y ? a + row_ : a;
      for_each_wave(scratch + y * length, [&](int x, Real* own, Real* opposite) {
        opposite[0] = a[2 * x] + b[2 * x + 1];
        opposite[1] = b[2 * x] - a[2 * x + 1];
        own[0] = a[2 * x] - b[2 * x + 1];
        own[1] = b[2 * x] + a[2 * x + 1];
      });
    }
    along_x_.backward(scratch, scratch + piece_);
    for (int y = 0; y < cells_.y; ++y) {
      const Real* const parts = scratch + piece_ + (y - y % 2) * length + y % 2;
      for_each_lane(cells_.x, [&](int x) { to[y * length + x] = parts[2 * x]; });
    }
  }

  template <wave_gain<Real> Gain>
  POLYLBM_COMPILED_ONCE void filter_sheet(int y, Real* sheet, const Gain gain) const {
    for (int z = 0; z < cells_.z; ++z) std::copy_n(waves(y, z), row_, sheet + z * row_);
    along_z_.forward(sheet, sheet);
    for (int z = 0; z < cells_.z; ++z) {
      Real* const line = sheet + z * row_;
      for_each_lane(waves_, [&](int x) { scale_wave(line + 2 * x, gain(cell{x, y, z})); });
    }
    along_z_.backward(sheet, sheet);
    for (int z = 0; z < cells_.z; ++z) std::copy_n(sheet + z * row_, row_, waves(y, z));
  }

  extents cells_;
  int pairs_;    ///< of rows; an odd last row is paired with itself
  int waves_;    ///< along x; the others are their conjugates
  int columns_;  ///< padded with zeros for FFTW's SIMD code
  // Lengths, in reals.
  std::size_t row_;
  std::size_t slab_;
  std::size_t piece_;
  int threads_;
  buffer<Real, cpu> spectrum_;
  buffer<Real, cpu> scratch_;  ///< two pieces for each thread
  line_transforms<Real> along_x_;
  line_transforms<Real> along_y_;
  line_transforms<Real> along_z_;
};

}  // namespace polylbm::detail
