#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/lb/forces.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>

#include <cmath>
#include <concepts>
#include <limits>

namespace polylbm::detail {

/// One cell of a fluid, in double. This is what a quantity reads and writes.
template <population_view View>
class fluid_cell {
  using S = stencil_of<View>;

 public:
  using stencil_type = S;
  using real_type = real_of<View>;

  static constexpr double largest = format_of<typename View::precision_type>.largest;
  /// Whether populations that can be computed may be too large to store.
  static constexpr bool may_overflow = largest < std::numeric_limits<real_type>::max();

  POLYLBM_HOST_DEVICE fluid_cell(const lattice_view<View>& lattice, cell at) : lattice_(lattice), at_(at) {}

  /// Whether the populations that `write(cell)` sets can be stored. It changes nothing.
  template <std::invocable<fluid_cell> Write>
  [[nodiscard]] POLYLBM_HOST_DEVICE bool could_store(Write write) const {
    bool fits = true;
    fluid_cell rehearsal = *this;
    rehearsal.fits_ = &fits;
    write(rehearsal);
    return fits;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_wall() const { return lattice_.walls.is_wall(at_); }
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> wall_velocity() const { return lattice_.walls.velocity(at_); }

  template <std::floating_point Real = double>
  [[nodiscard]] POLYLBM_COMPILED_ONCE POLYLBM_HOST_DEVICE cell_state<Real> state() const {
    const contents_of<View, Real> own = contents<Real>();
    return state_with(own, low_moments_of(own));
  }

  [[nodiscard]] POLYLBM_COMPILED_ONCE POLYLBM_HOST_DEVICE distribution<S, double> populations() const {
    return plus_resting(deviations_of(contents<double>(), reference_density()), reference_density());
  }

  POLYLBM_COMPILED_ONCE POLYLBM_HOST_DEVICE void set_populations(const distribution<S, double>& whole) const {
    store(plus_resting(whole, -reference_density()));
  }

  /// The equilibrium whose density is ρ₀ + `excess_density`, and which reads as `velocity` under the last
  /// force.
  POLYLBM_HOST_DEVICE void set_flow(double excess_density, const vec<double>& velocity) const {
    const double density = reference_density() + excess_density;
    set_equilibrium(excess_density, velocity - (0.5 / density) * force(force_kind::applied));
  }

  POLYLBM_COMPILED_ONCE POLYLBM_HOST_DEVICE void set_equilibrium(double excess_density,
                                                                 const vec<double>& velocity) const {
    const double density = reference_density() + excess_density;
    store(equilibrium_deviations<S>(density, excess_density, velocity));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> force(force_kind kind) const {
    const auto& view = lattice_.forces[kind];
    return view ? uniform_part(kind) + load_vec<double, 3>(view, at_) : uniform_part(kind);
  }

  POLYLBM_HOST_DEVICE void set_force(force_kind kind, const vec<double>& value) const {
    if (!rehearses()) store_vec(lattice_.forces[kind], at_, value - uniform_part(kind));
  }

  POLYLBM_HOST_DEVICE void refresh_velocity() const {
    if (lattice_.velocity) store_vec(lattice_.velocity, at_, state().velocity);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double reference_density() const {
    return lattice_.populations.reference_density();
  }

 protected:
  [[nodiscard]] POLYLBM_HOST_DEVICE cell at() const { return at_; }

  template <std::floating_point Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE contents_of<View, Real> contents() const {
    return lattice_.populations.template load<Real>(at_);
  }

  template <std::floating_point Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE cell_state<Real> state_with(const contents_of<View, Real>& own,
                                                                const low_moments<Real>& sums) const {
    return state_of(own, sums, convert<Real>(force(force_kind::applied)), at_,
                    conditions_of<Real>(lattice_, lattice_.clock.step()));
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE bool rehearses() const { return may_overflow && fits_ != nullptr; }

  POLYLBM_HOST_DEVICE void store(const distribution<S, double>& f) const {
    using kept = contents_of<View, double>;
    const auto own = kept_as<kept>(f, reference_density());
    if (!rehearses()) return lattice_.populations.store(at_, own);
    unrolled<kept::size>([&](int k) { *fits_ = *fits_ && std::abs(own[k]) <= largest; });
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> uniform_part(force_kind kind) const {
    return kind == force_kind::applied ? lattice_.forces.applied_everywhere : vec<double>{};
  }

  const lattice_view<View>& lattice_;
  cell at_;
  bool* fits_ = nullptr;
};

/// One value for all cells, or the caller's view.
template <std::floating_point Real, int Components>
struct cell_values {
  vec<double, Components> uniform{};
  field_view<const Real, Components> view{};

  POLYLBM_HOST_DEVICE vec<double, Components> operator()(cell at) const {
    return view ? load_vec<double, Components>(view, at) : uniform;
  }
};

/// Puts a cell at the equilibrium that reads as the given density and velocity.
template <population_view View>
struct start_flow {
  lattice_view<View> lattice;
  cell_values<real_of<View>, 1> density;
  cell_values<real_of<View>, 3> velocity;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    const fluid_cell<View> here(lattice, at);
    here.set_flow(density(at)[0] - here.reference_density(), velocity(at));
    here.refresh_velocity();
  }
};

}  // namespace polylbm::detail
