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

/// The links across the plane, of a cell in the rows there. Each has two shares, which are links of their own
/// between cells that know only each other.
template <any_link_law Law>
class links_across_plane {
  using Real = law_real<Law>;

 public:
  POLYLBM_HOST_DEVICE links_across_plane(const Law& law, const species_view<Real>& species, cell at)
      : law_(law), species_(species), at_(at) {}

  [[nodiscard]] POLYLBM_HOST_DEVICE bool has(link_side link) const {
    return species_.shear.is_beyond(at_ + link.towards<typename Law::links_type>());
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE crossing<Real> operator()(link_side link) const {
    const cells_across found = species_.shear.across(at_, link.towards<typename Law::links_type>());
    const cell own = species_.shear.in_rows(at_);
    crossing<Real> sum;
    for (int k = 0; k < 2; ++k) {
      const auto share = static_cast<Real>(found.shares[k]);
      if (share == 0) continue;
      const Real number = species_.mover.is_noisy ? draw(link, found, k) / std::sqrt(share) : 0;
      const cell other = k == 0 ? found.cells[0] : found.cells[1];
      const crossing<Real> one = between(link.k, link.leaves ? own : other, link.leaves ? other : own, number);
      sum = {sum.amount + share * one.amount, sum.drift + share * one.drift,
             sum.whole_drift + share * one.whole_drift};
    }
    return sum;
  }

 private:
  /// Of fitted links only the face's is open, with the weight of all that cross.
  [[nodiscard]] POLYLBM_HOST_DEVICE crossing<Real> between(int k, cell first, cell second, Real number) const {
    const mobility<Real>& mover = species_.mover;
    link_end<Real> from = species_.end_in_rows(first);
    link_end<Real> to = species_.end_in_rows(second);
    crossing<Real> found{.whole_drift = Law::weight(k) * law_.drift(k, mover, from, to)};
    Real gap = 1;
    Real passage = 1;
    if (species_.room) {
      if (k >= 3) return found;
      const Real rooms[2] = {species_.room_in_rows(first), species_.room_in_rows(second)};
      found.amount = displaced_between(from.density, rooms[0], to.density, rooms[1]);
      from.density = concentration(from.density, fraction_of(rooms[0]));
      to.density = concentration(to.density, fraction_of(rooms[1]));
      gap = gap_between(fraction_of(rooms[0]), fraction_of(rooms[1]));
      passage = aperture_between(fraction_of(rooms[0]), fraction_of(rooms[1])) / Law::weight(k);
    }
    found.drift = passage * Law::weight(k) * law_.drift(k, mover, from, to);
    found.amount += mover.diffusion * found.drift + gap * carried(k, from, to) +
                    Law::noise(k, mover, passage * (from.density + to.density), number);
    return found;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real carried(int k, const link_end<Real>& from,
                                                 const link_end<Real>& to) const {
    if constexpr (Law::reach == 1) return Law::advection(k, from, to);
    const Real speed = project(law_step<Law>(k), from.velocity + to.velocity) / 2;
    return k < 3 ? face_profile<Real>{from.density, to.density, 0, 0, speed, 0}.flux(species_.mover.is_noisy)
                 : 0;
  }

  /// The number belongs to the link's cell in the lowest row. Seen from the other end, the shares change places
  /// unless there is only one.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real draw(link_side link, const cells_across& found, int k) const {
    const bool is_lowest = at_[species_.shear.plane.normal] == 0;
    const cell lowest = is_lowest ? at_ : wrapped(species_.noise.periodic, found.cells[k]);
    const int share = is_lowest || found.shares[1] == 0 ? k : 1 - k;
    return link_noise::number<Real>(species_.noise.shared_block(lowest, share)[link.k / 4], link.k);
  }

  const Law& law_;
  const species_view<Real>& species_;
  cell at_;
};

/// All links of a cell, one at a time.
template <any_link_law Law>
class link_crossings {
  using Real = law_real<Law>;

 public:
  POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE link_crossings(const Law& law, const species_view<Real>& species,
                                                         cell at)
      : law_(law), species_(species), at_(at) {
    const auto gather = [&](cell step) {
      for (int input = 0; input < (species.room ? inputs : room_input); ++input)
        values_[input][place_of(step)] = species.input(input, at + step);
    };
    for (int k = 0; k < (Law::reach == 1 ? 27 : 33); ++k)
      gather(k < 27 ? cell{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1} : replaced({}, k % 3, k < 30 ? -2 : 2));
  }

  /// What the next step moves.
  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE crossing<Real> operator()(link_side link) const {
    if (const links_across_plane<Law> across(law_, species_, at_); across.has(link)) return across(link);
    const cell owner = link.leaves ? at_ : species_.next(at_, -law_step<Law>(link.k));
    if (const species_link parts(law_, species_, owner, link.k); !parts.open()) return {parts.fixed()};
    const Real number = species_.mover.is_noisy ? species_.draw(owner, link.k, law_step<Law>(link.k)) : 0;
    const auto read = [this](int input, cell step) { return values_[input][place_of(step)]; };
    const auto cross = [&](const auto& links) -> crossing<Real> {
      return {links.quiet_amount(link) + links.noise(link, number), Law::weight(link.k) * links.drift(link)};
    };
    const crossing<Real> whole =
        cross(cell_links<Law, solids_are::plain, decltype(read)>(law_, species_.mover, read));
    const crossing<Real> own =
        species_.room ? cross(cell_links<Law, solids_are::fitted, decltype(read)>(law_, species_.mover, read))
                      : whole;
    return {own.amount, own.drift, whole.drift};
  }

 private:
  static constexpr int inputs = room_input + 1;

  /// These factors tell apart the 27 nearest cells and the six beyond them.
  POLYLBM_HOST_DEVICE static int place_of(cell step) { return 34 + step.x + 5 * step.y + 17 * step.z; }

  const Law& law_;
  const species_view<Real>& species_;
  cell at_;
  Real values_[inputs][69];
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
    const cell at = species.shear.in_box(in_rows);
    const links_across_plane<Law> across(law, species, at);
    const int index = numbers.index(at);
    Real gain = 0;
    vec<Real, 6> push{};
    for (int side = 0; side < 2 * law_links<Law>; ++side) {
      const link_side link{side / 2, side % 2 == 1};
      if (!across.has(link)) continue;
      const crossing<Real> found = across(link);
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
