#pragma once

#include <polylbm/field/quantity.hpp>
#include <polylbm/field/read.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/quantities/view.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/storage/blocks.hpp>

#include <concepts>

// Reads a fluid's quantity along a line on the CPU. It computes only those members of a cell's state that it
// uses.

namespace polylbm::detail {

/// What a quantity that takes packs reads in the place of a `fluid_cell`.
template <population_view View, int Lanes>
class fluid_cells {
  using number = pack<double, Lanes>;

 public:
  using stencil_type = stencil_of<View>;

  fluid_cells(const lattice_view<View>& lattice, const cell_pack<Lanes>& cells,
              const contents_of<View, number>& contents)
      : lattice_(lattice), cells_(cells), contents_(contents) {}

  [[nodiscard]] POLYLBM_CELL_CODE cell_state<number> state() const {
    const force_views<real_of<View>>& forces = lattice_.forces;
    auto force = convert<number>(forces.applied_everywhere);
    if (forces.applied) force = force + load_vec<double, 3>(unchecked<false>(forces.applied), cells_);
    return state_of(contents_, force, cells_, conditions_of<double>(lattice_, lattice_.clock.step()));
  }

  [[nodiscard]] POLYLBM_CELL_CODE distribution<stencil_type, number> populations() const {
    const double density = lattice_.populations.reference_density();
    return plus_resting(deviations_of(contents_, density), number{density});
  }

 private:
  const lattice_view<View>& lattice_;
  const cell_pack<Lanes>& cells_;
  const contents_of<View, number>& contents_;
};

/// The packs take all cells for fluid, and the walls' values are put in afterwards.
template <population_view View, takes_packs Q>
POLYLBM_OUT_OF_LINE void read_stretch(const read_term<quantity_view<View, Q>>& term, const stretch& values) {
  const quantity_view<View, Q>& view = term.source;
  read_packs<double>(view.lattice.populations, values.cells, [view, values](const auto& cells, const auto& f) {
    values.put_pack(cells, as_vec(view.quantity.read(fluid_cells(view.lattice, cells, f))));
  });
  for (int k = 0; view.lattice.walls.has_any() && k < values.cells.length; ++k) {
    const cell at = values.cells.at(k);
    if (view.lattice.walls.is_wall(at))
      values.put(k, term.skips(at) ? decltype(view.in_wall(at)){} : view.in_wall(at));
  }
}

/// For any other quantity, only the sums over the populations take packs. They are made when a cell first asks.
template <population_view View>
class stretch_moments {
 public:
  stretch_moments(const View& view, const cell_line& cells) : view_(view), cells_(cells) {}

  low_moments<double> operator()(int k) {
    if (!summed_) sum();
    return {sums_[0][k], {sums_[1][k], sums_[2][k], sums_[3][k]}};
  }

 private:
  POLYLBM_OUT_OF_LINE void sum() {
    const stretch values{cells_, sums_[0], longest_stretch};
    read_packs<double>(view_, cells_, [values]<class Cells>(const Cells& cells, const auto& f) {
      const auto [zeroth, first] = low_moments_of(f);
      values.put_pack(cells, vec<each_of<Cells, double>, 4>{zeroth, first[0], first[1], first[2]});
    });
    summed_ = true;
  }

  const View& view_;
  cell_line cells_;
  bool summed_ = false;
  alignas(cache_line) double sums_[4][longest_stretch];
};

/// A cell whose state comes from those sums.
template <population_view View>
class summed_cell : public fluid_cell<View> {
 public:
  summed_cell(const lattice_view<View>& lattice, cell at, stretch_moments<View>& sums, int k)
      : fluid_cell<View>(lattice, at), sums_(sums), k_(k) {}

  template <std::floating_point Real = double>
  [[nodiscard]] POLYLBM_CELL_CODE cell_state<Real> state() const {
    if constexpr (std::same_as<Real, double>) {
      return this->state_with(this->template contents<double>(), sums_(k_));
    } else {
      return fluid_cell<View>::template state<Real>();
    }
  }

 private:
  stretch_moments<View>& sums_;
  int k_;
};

template <population_view View, plain_data Q>
  requires(!takes_packs<Q>)
POLYLBM_COMPILED_ONCE void read_stretch(const read_term<quantity_view<View, Q>>& shared,
                                        const stretch& target) {
  // No store can alias local copies, so they stay in registers.
  const read_term<quantity_view<View, Q>> term = shared;
  const stretch values = target;
  const quantity_view<View, Q>& view = term.source;
  stretch_moments<View> sums(view.lattice.populations, values.cells);
  for (int k = 0; k < values.cells.length; ++k) {
    const cell at = values.cells.at(k);
    values.put(k, view.meaningless(at) || term.skips(at)
                      ? typename quantity_view<View, Q>::value_type{}
                      : as_vec(view.quantity.read(summed_cell<View>(view.lattice, at, sums, k))));
  }
}

}  // namespace polylbm::detail
