#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/ek/species/amounts.hpp>
#include <polylbm/ek/species/view.hpp>
#include <polylbm/ek/transport/sweep.hpp>
#include <polylbm/physics/ions/cell_links.hpp>

// What the sweep does to one link, for the quantities, and the links across a shear plane, which it leaves out.

namespace polylbm::detail {

template <native_real Real>
struct crossing {
  Real amount = 0;
  Real drift = 0;        ///< times a_k
  Real whole_drift = 0;  ///< the same if no cell were cut
};

template <any_link_law Law>
class link_crossings {
  using Real = law_real<Law>;

 public:
  POLYLBM_HOST_DEVICE link_crossings(const Law& law, const species_view<Real>& species)
      : law_(law), species_(species) {}

  /// All that the next step moves.
  [[nodiscard]] POLYLBM_HOST_DEVICE crossing<Real> operator()(cell at, link_side link) const {
    const cell step = towards(link);
    if (species_.shear.is_beyond(at + step)) return across_plane(at, link);
    const cell owner = link.leaves ? at : species_.next(at, step);
    if (const species_link parts(law_, species_, owner, link.k); !parts.open()) return {parts.fixed()};
    return cross({species_, at}, link, static_cast<bool>(species_.room),
                 species_.mover.is_noisy ? species_.draw(owner, link.k, law_step<Law>(link.k)) : 0);
  }

  /// Each of the link's two shares is a link of its own, whose cells know only each other.
  [[nodiscard]] POLYLBM_HOST_DEVICE crossing<Real> across_plane(cell at, link_side link) const {
    const cell step = towards(link);
    const cells_across found = species_.shear.across(at, step);
    const bool is_fitted = static_cast<bool>(species_.room);
    crossing<Real> sum;
    for (int k = 0; k < 2; ++k) {
      if (found.shares[k] == 0) continue;
      const reader pair{species_, species_.shear.in_rows(at), step, found.cells[k]};
      const auto share = static_cast<Real>(found.shares[k]);
      const Real number = species_.mover.is_noisy ? draw_across(at, link, found, k) / std::sqrt(share) : 0;
      // Of fitted links only the face's is open, with the weight of all that cross.
      const crossing<Real> one = cross(pair, link, is_fitted && link.k < 3, number);
      const Real open = is_fitted && link.k >= 3 ? 0 : share;
      sum = {sum.amount + open * one.amount, sum.drift + open * one.drift,
             sum.whole_drift + share * one.whole_drift};
    }
    return sum;
  }

  POLYLBM_HOST_DEVICE static cell towards(link_side link) {
    return link.leaves ? law_step<Law>(link.k) : -law_step<Law>(link.k);
  }

 private:
  /// Reads around a cell, or if it has a `step` to a `partner`, only those two among the rows.
  struct reader {
    const species_view<Real>& species;
    cell at;
    cell step{};
    cell partner{};

    POLYLBM_HOST_DEVICE Real operator()(int input, cell away) const {
      if (step == cell{}) return species.input(input, at + away);
      if (away != cell{} && away != step) return input < density_input ? 0 : vacant<Real>;
      return species.input_in_rows(input, away == step ? partner : at);
    }
  };

  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE crossing<Real> cross(const reader& read, link_side link,
                                                                             bool is_fitted,
                                                                             Real number) const {
    if (read(density_input, {}) == vacant<Real>) return {};
    const auto whole = links_of<false>(law_, species_.mover, read);
    const Real whole_drift = Law::weight(link.k) * whole.drift(link);
    if (!is_fitted) return {whole.quiet_amount(link) + whole.noise(link, number), whole_drift, whole_drift};
    const auto cut = links_of<true>(law_, species_.mover, read);
    return {cut.quiet_amount(link) + cut.noise(link, number), Law::weight(link.k) * cut.drift(link),
            whole_drift};
  }

  /// The number belongs to the link's cell in the lowest row. Seen from the other end, the shares change places
  /// unless there is only one.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real draw_across(cell at, link_side link, const cells_across& found,
                                                     int k) const {
    const bool is_lowest = at[species_.shear.plane.normal] == 0;
    const cell lowest = is_lowest ? at : wrapped(species_.noise.periodic, found.cells[k]);
    const int share = is_lowest || found.shares[1] == 0 ? k : 1 - k;
    return link_noise::number<Real>(species_.noise.shared_block(lowest, share)[link.k / 4], link.k);
  }

  const Law& law_;
  const species_view<Real>& species_;
};

/// One species' work at the shear plane. Its rows hold the densities from before the sweep.
template <native_real Real>
struct plane_crossing {
  species_view<Real> before;
  step_clock clock;
  amounts<Real> after;
  vec<Real*, 6> force;
};

/// Adds what crosses the plane to the sweep's result, in a cell of the rows there.
template <any_link_law Law>
struct cross_shear_plane {
  using Real = law_real<Law>;

  plane_crossing<Real> work;
  Law law;
  grid numbers;

  POLYLBM_HOST_DEVICE void operator()(cell in_rows) const {
    const auto& [before, clock, after, force] = work;
    species_view<Real> species = before;
    species.noise.step = clock.step();
    const link_crossings<Law> crossings(law, species);
    const cell at = species.shear.in_box(in_rows);
    const int index = numbers.index(at);
    if (after.closed(index)) return;
    Real gain = 0;
    vec<Real, 6> push{};
    for (int side = 0; side < 2 * law_links<Law>; ++side) {
      const link_side link{side / 2, side % 2 == 1};
      if (!species.shear.is_beyond(at + crossings.towards(link))) continue;
      const crossing<Real> found = crossings.across_plane(at, link);
      gain += link.leaves ? -found.amount : found.amount;
      unrolled<3>([&](int a) {
        const Real arm = species.mover.push / 2 * static_cast<Real>(law_step<Law>(link.k)[a]);
        push[a] += arm * found.drift;
        push[3 + a] += arm * (found.whole_drift - found.drift);
      });
    }
    after.add(index, gain);
    for (int a = 0; a < 6; ++a) {
      if (force[a]) force[a][index] += push[a];
    }
  }
};

}  // namespace polylbm::detail
