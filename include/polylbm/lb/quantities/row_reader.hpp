#pragma once

#include <polylbm/field/quantity.hpp>
#include <polylbm/field/read.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/quantities/view.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/storage/populations/row_walk.hpp>

#include <concepts>
#include <span>

// Reads a fluid's quantity along a row on the CPU. The sums over the populations take SIMD lanes, and the
// quantity then computes only those members of a cell's state that it uses.

namespace polylbm::detail {

/// Sums the populations in a stretch of a row when a cell first asks.
template <population_view View>
class row_moments {
 public:
  row_moments(const View& view, cell first, int length) : view_(view), first_(first), length_(length) {}

  low_moments<double> operator()(cell at) {
    if (!summed_) sum();
    const int lane = at.x - first_.x;
    return {sums_[0][lane], {sums_[1][lane], sums_[2][lane], sums_[3][lane]}};
  }

 private:
  POLYLBM_OUT_OF_LINE void sum() {
    read_lanes<double>(
        view_, first_, length_,
        [sums = sums_, start = first_.x](cell at, const distribution<stencil_of<View>, double>& f) {
          const low_moments<double> found = low_moments_of(f);
          sums[0][at.x - start] = found.zeroth;
          unrolled<3>([&](int a) { sums[1 + a][at.x - start] = found.first[a]; });
        });
    summed_ = true;
  }

  const View& view_;
  cell first_;
  int length_;
  bool summed_ = false;
  double sums_[4][longest_stretch];
};

/// A cell whose state comes from those sums.
template <population_view View>
class summed_cell : public fluid_cell<View> {
 public:
  summed_cell(const lattice_view<View>& lattice, cell at, row_moments<View>& sums)
      : fluid_cell<View>(lattice, at), sums_(sums) {}

  template <std::floating_point Real = double>
  [[nodiscard]] cell_state<Real> state() const {
    if constexpr (std::same_as<Real, double>) {
      return this->state_with(this->template deviations<double>(), sums_(this->at()));
    } else {
      return fluid_cell<View>::template state<Real>();
    }
  }

 private:
  row_moments<View>& sums_;
};

template <population_view View, plain_data Q, int Size>
POLYLBM_COMPILED_ONCE void read_stretch(const read_term<quantity_view<View, Q>>& term, cell at,
                                        std::span<vec<double, Size>> values) {
  const quantity_view<View, Q> view = term.source;  // no store can alias a local copy
  row_moments<View> sums(view.lattice.populations, at, static_cast<int>(values.size()));
  for (vec<double, Size>& value : values) {
    value = {};
    if (!view.meaningless(at) && (!term.counted_only || view.counts(at)))
      value = as_vec(view.quantity.read(summed_cell<View>(view.lattice, at, sums)));
    ++at.x;
  }
}

}  // namespace polylbm::detail
