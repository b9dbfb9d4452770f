#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/lb/quantities/view.hpp>
#include <polylbm/storage/populations/streaming.hpp>

#include <algorithm>
#include <concepts>

// Reads a fluid's quantity along a row on the CPU. The sums over the populations take SIMD lanes, and the
// quantity then computes only those members of a cell's state that it uses.

namespace polylbm::detail {

/// Sums a stretch of a row when a cell first asks.
template <stencil S, precision P>
class row_moments {
 public:
  static constexpr int lanes = 256;

  row_moments(const streaming_view<S, P>& view, cell first, int length)
      : view_(view), first_(first), length_(length) {}

  low_moments<double> operator()(cell at) {
    if (!summed_) sum();
    const int lane = at.x - first_.x;
    return {sums_[0][lane], {sums_[1][lane], sums_[2][lane], sums_[3][lane]}};
  }

 private:
  POLYLBM_COMPILED_ONCE void sum() {
    const auto keep = [this](int lane, const distribution<S, double>& f) {
      const low_moments<double> found = low_moments_of(f);
      sums_[0][lane] = found.zeroth;
      unrolled<3>([&](int a) { sums_[1 + a][lane] = found.first[a]; });
    };
    const auto slots =
        generate<vec<const storage_t<P>*, directions<S>>>([&](int i) { return &view_.slot(first_, i); });
    const int last = length_ - 1;  // its slots may wrap to the row's start
    for_each_lane(last, [&](int lane) {
      keep(lane, generate<distribution<S, double>>([&](int i) { return codec<P>::load(slots[i][lane]); }));
    });
    keep(last, load_populations<double>(view_, first_ + cell{last, 0, 0}));
    summed_ = true;
  }

  const streaming_view<S, P>& view_;
  cell first_;
  int length_;
  bool summed_ = false;
  double sums_[4][lanes];
};

template <stencil S, precision P>
class summed_cell : public fluid_cell<streaming_view<S, P>> {
 public:
  summed_cell(const lattice_view<streaming_view<S, P>>& lattice, cell at, row_moments<S, P>& sums)
      : summed_cell::fluid_cell(lattice, at), sums_(sums) {}

  template <std::floating_point Real = double>
  [[nodiscard]] cell_state<Real> state() const {
    if constexpr (std::same_as<Real, double>) {
      return this->state_with(this->template deviations<double>(), sums_(this->at()));
    } else {
      return summed_cell::fluid_cell::template state<Real>();
    }
  }

 private:
  row_moments<S, P>& sums_;
};

/// Calls `take(cell, value)`.
template <stencil S, precision P, plain_data Q,
          std::invocable<cell, typename quantity_view<streaming_view<S, P>, Q>::value_type> Take>
POLYLBM_COMPILED_ONCE void read_row(const quantity_view<streaming_view<S, P>, Q> view, cell at, int length,
                                    const Take take) {
  for (const int end = at.x + length; at.x < end;) {
    const int count = std::min(end - at.x, row_moments<S, P>::lanes);
    row_moments<S, P> sums(view.lattice.populations, at, count);
    for (const int stop = at.x + count; at.x < stop; ++at.x)
      take(at, view.read(at, summed_cell<S, P>(view.lattice, at, sums)));
  }
}

template <class View>
concept readable_by_rows = requires(const View& view, void (*take)(cell, typename View::value_type)) {
  read_row(view, cell{}, 0, take);
};

}  // namespace polylbm::detail
