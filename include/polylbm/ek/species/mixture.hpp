#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/boundaries/edges.hpp>
#include <polylbm/ek/checks/limits.hpp>
#include <polylbm/ek/species/reactions.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/ek/transport/sweep.hpp>
#include <polylbm/ek/transport/rows.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace polylbm::detail {

/// What moves all species in one step. Empty views and null planes are zero.
template <any_link_law Law>
struct surroundings {
  Law law;
  field_view<const law_real<Law>> potential;
  field_view<const law_real<Law>, 3> velocity;
  std::uint64_t step;
};

/// The species of an electrolyte, and their step: transport, then boundaries, then reactions.
template <native_real Real, backend Backend>
class mixture {
  using entry = stored_species<Real, Backend>;
  using plane = planar_array<Real, 1, Backend>;

 public:
  mixture(Backend backend, const grid& numbers, double kT, std::uint64_t seed)
      : backend_(backend), numbers_(numbers), kT_(kT), seed_(seed) {}

  [[nodiscard]] const species_list<Real, Backend>& list() const { return list_; }
  [[nodiscard]] const reactions<Real, Backend>& all_reactions() const { return reactions_; }

  species add(const species_options& options, const team& ranks) {
    return list_.add(ranks.agreed([&] {
      if (plane& spare = spare_[list_.size() % 2]; !spare) spare = {backend_, numbers_.part()};
      return list_.make(backend_, numbers_, options);
    }));
  }

  void add(const reaction& given, std::optional<patch<Backend>> where) {
    reactions_.add(given, list_, std::move(where));
  }

  template <any_link_law Law>
  void lay_out(const boundaries<Real, Backend>& all, const Law& law) {
    for (entry& each : list_)
      detail::lay_out(backend_, numbers_, all, law, mover(each), list_.handle_of(each), each, spare_[0].view());
  }

  /// Adds the friction force to the planes of `force` that are not null. Species without noise go in pairs.
  template <any_link_law Law>
  void advance(const surroundings<Law>& now, const vec<Real*>& force) {
    entry* unpaired[2]{};  // without advection and with it
    for (entry& each : list_) {
      entry*& waiting = unpaired[each.options.advection ? 1 : 0];
      if (each.options.noise) {
        move<1, true>({&each}, now, force);
      } else if (waiting != nullptr) {
        move<2, false>({std::exchange(waiting, nullptr), &each}, now, force);
      } else {
        waiting = &each;
      }
    }
    for (entry* const each : unpaired) {
      if (each != nullptr) move<1, false>({each}, now, force);
    }
    apply_edges(force, true);
    if (reactions_.empty()) return;
    reactions_.apply(backend_, numbers_, list_);
    apply_edges({}, false);
  }

  template <any_link_law Law>
  [[nodiscard]] species_view<Real> view(const entry& own, const surroundings<Law>& now) const {
    return {own.density.view(),
            now.potential,
            own.options.advection ? now.velocity : field_view<const Real, 3>{},
            {},
            own.fixed_flux.view(),
            mover(own),
            noise(own, now.step)};
  }

  [[nodiscard]] mobility<Real> mover(const entry& own) const { return mobility_of<Real>(own.options, kT_); }

  /// There must be a species.
  [[nodiscard]] density_limits<Real, Backend> limits(const team& ranks, const wall_map& walls) const {
    return {backend_, ranks, numbers_, list_, spare_[0].view(), kT_, walls};
  }

  [[nodiscard]] std::size_t bytes() const {
    return list_.bytes() + spare_[0].bytes() + spare_[1].bytes() + reactions_.bytes();
  }

 private:
  [[nodiscard]] link_noise noise(const entry& own, std::uint64_t step) const {
    return {link_noise::key_of(seed_, list_.handle_of(own).id - 1), step, numbers_.whole()};
  }

  template <int Count, bool Noisy, any_link_law Law>
  void move(const std::array<entry*, Count>& batch, const surroundings<Law>& now, const vec<Real*>& force) {
    transport<Law, Count, Noisy> sweep{now.law, {}, noise(*batch[0], now.step), {}, {}, {}};
    for (int s = 0; s < Count; ++s) {
      const species_options& options = batch[s]->options;
      sweep.species[s] = mover(*batch[s]);
      sweep.from[density_input + s] = batch[s]->density.plane();
      sweep.to[s] = {spare_[s].plane(), batch[s]->remainder.plane()};
      if (options.valency != 0) sweep.from[potential_input] = now.potential.data();
      if (options.friction) sweep.force = force;
      for (int a = 0; a < 3 && options.advection; ++a)
        sweep.from[velocity_input + a] = plane_of(now.velocity, a);
    }
    launch_transport(backend_, numbers_, sweep);
    for (int s = 0; s < Count; ++s) std::swap(batch[s]->density, spare_[s]);
  }

  void apply_edges(const vec<Real*>& force, bool feeds) const {
    for (const entry& each : list_) {
      for_each_index(backend_, static_cast<std::int64_t>(each.edges.size()),
                     apply_edge<Real>{each.edges.data(), each.values(), force, feeds});
    }
  }

  Backend backend_;
  grid numbers_;
  double kT_;
  std::uint64_t seed_;
  species_list<Real, Backend> list_;
  reactions<Real, Backend> reactions_;
  std::array<plane, 2> spare_;  ///< a sweep writes these, and they then change places with the densities
};

}  // namespace polylbm::detail
