#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/boundaries/edges.hpp>
#include <polylbm/ek/checks/limits.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/ek/species/reactions.hpp>
#include <polylbm/ek/transport/model.hpp>
#include <polylbm/ek/transport/sweep.hpp>
#include <polylbm/ek/transport/tiles.hpp>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <set>
#include <utility>

namespace polylbm::detail {

/// What moves all species in one step. Empty views are zero.
template <native_real Real>
struct driving_fields {
  law_inputs<Real> law;
  field_view<const Real> potential;
  field_view<const Real, 3> velocity;
  std::uint64_t step;
};

/// The species of an electrolyte, and their step: transport, then boundaries, then reactions.
template <native_real Real, backend Backend>
class mixture {
  using entry = stored_species<Real, Backend>;
  using plane = planar_array<Real, 1, Backend>;

 public:
  mixture(Backend backend, const grid& numbers, const transport_model<Real, Backend>& model, double kT,
          std::uint64_t seed)
      : backend_(backend), numbers_(numbers), model_(&model), kT_(kT), seed_(seed) {}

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

  void lay_out(const boundaries<Real, Backend>& all) {
    for (entry& each : list_) {
      each.edges = {};
      if (!detail::lay_out(backend_, numbers_, all, list_.handle_of(each), each, spare_[0].view())) continue;
      const species_view<Real> cells{
          .density = each.density.view(), .fixed_flux = each.fixed_flux.view(), .mover = mover(each)};
      each.edges = model_->edges(backend_, numbers_, cells, spare_[0].view());
    }
  }

  void lay_out_window(boundaries<Real, Backend>& all, const box& window) {
    const std::set<std::uint64_t> near = all.overlapping(window);
    for (const entry& each : list_)
      detail::lay_out_window(backend_, numbers_, all, window, near, list_.handle_of(each), each,
                             spare_[0].view());
  }

  /// Adds the friction force to the planes of `force` that are not null. Species without noise go in pairs.
  void advance(const driving_fields<Real>& now, const vec<Real*>& force) {
    entry* unpaired[2]{};  // without advection and with it
    for (entry& each : list_) {
      entry*& waiting = unpaired[each.options.advection ? 1 : 0];
      if (each.options.noise) {
        move({&each}, now, force);
      } else if (waiting != nullptr) {
        move({std::exchange(waiting, nullptr), &each}, now, force);
      } else {
        waiting = &each;
      }
    }
    for (entry* const each : unpaired) {
      if (each != nullptr) move({each}, now, force);
    }
    apply_edges(force, true);
    if (reactions_.empty()) return;
    reactions_.apply(backend_, numbers_, list_);
    apply_edges({}, false);
  }

  [[nodiscard]] species_view<Real> view(const entry& own, const driving_fields<Real>& now) const {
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
  [[nodiscard]] density_limits<Real, Backend> limits(const team& ranks, const owner_map& walls) const {
    return {backend_, ranks, numbers_, list_, spare_[0].view(), kT_, walls};
  }

 private:
  [[nodiscard]] link_noise noise(const entry& own, std::uint64_t step) const {
    return {link_noise::key_of(seed_, list_.handle_of(own).id - 1), step, numbers_.whole()};
  }

  POLYLBM_OUT_OF_LINE void move(std::initializer_list<entry*> together, const driving_fields<Real>& now,
                                const vec<Real*>& force) {
    const entry& first = **together.begin();
    transport_batch<Real> batch{.noisy = first.options.noise, .noise = noise(first, now.step)};
    for (const entry* const each : together) {
      const int s = batch.count++;
      batch.species[s] = mover(*each);
      batch.from[density_input + s] = each->density.plane();
      batch.to[s] = {spare_[s].plane(), each->remainder.plane()};
      if (each->options.valency != 0) batch.from[potential_input] = now.potential.data();
      if (each->options.friction) batch.force = force;
      for (int a = 0; a < 3 && each->options.advection; ++a)
        batch.from[velocity_input + a] = plane_of(now.velocity, a);
    }
    model_->move(now.law, backend_, numbers_, batch);
    for (int s = 0; s < batch.count; ++s) std::swap(together.begin()[s]->density, spare_[s]);
  }

  void apply_edges(const vec<Real*>& force, bool feeds) const {
    for (const entry& each : list_) {
      for_each_index(backend_, static_cast<std::int64_t>(each.edges.size()),
                     apply_edge<Real>{each.edges.data(), each.values(), force, feeds});
    }
  }

  Backend backend_;
  grid numbers_;
  const transport_model<Real, Backend>* model_;
  double kT_;
  std::uint64_t seed_;
  species_list<Real, Backend> list_;
  reactions<Real, Backend> reactions_;
  std::array<plane, 2> spare_;  ///< a sweep writes these, and they then change places with the densities
};

}  // namespace polylbm::detail
