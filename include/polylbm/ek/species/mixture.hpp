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
#include <polylbm/grid/sweep_order.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// What moves all species in one step. Empty views are zero.
template <native_real Real>
struct driving_fields {
  law_inputs<Real> law;
  field_view<const Real> potential;
  field_view<const Real, 3> velocity;
  field_view<const Real> room;
  window_view<Real> shear;
  closed_faces faces;
  step_clock clock;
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

  species add(const species_options& options, const Real* room, const team& ranks) {
    return list_.add(ranks.agreed([&] {
      if (plane& spare = spare_[list_.size() % 2]; !spare) spare = {backend_, numbers_.part()};
      return list_.make(backend_, numbers_, options, room);
    }));
  }

  void add(const reaction& given, std::optional<patch<Backend>> where) {
    reactions_.add(given, list_, std::move(where));
  }

  void lay_out(const boundaries<Real, Backend>& all, const Real* room_before) {
    is_laid_out_ = true;
    for (entry& each : list_) {
      if (all.room())
        sweep_grid(backend_, numbers_, lose_room<Real>{room_before, all.room().data(), each.values()});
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

  /// `await_ghosts` is called once the interior of the first batch is under way.
  void advance(const driving_fields<Real>& now, friction_planes<Real> force, const box& rows_at_plane,
               const sweep_order& order, function_ref<void()> await_ghosts) {
    bool has_ghosts = false;
    for (const batch& together : batches(now.room.data() != nullptr)) {
      const transport_batch<Real> work = work_of(together, now, force);
      const auto sweep = [&](const box& cells) {
        if (!cells.empty()) model_->move(now.law, backend_, numbers_, cells, work);
      };
      sweep(has_ghosts ? numbers_.cells() : order.interior);
      if (!std::exchange(has_ghosts, true)) {
        await_ghosts();
        std::ranges::for_each(order.rim, sweep);
      }
      trade_planes(together);
      force.are_empty = force.are_empty && work.force.planes[0] == nullptr;
    }
    if (!has_ghosts) await_ghosts();
    is_odd_ = !is_odd_;
    for (const entry& each : list_) {
      if (!now.shear) break;
      model_->cross(
          now.law, backend_, numbers_, rows_at_plane,
          {view(each, now), now.clock, each.values(), each.options.friction ? force.planes : vec<Real*, 6>{}});
    }
    apply_edges(now, force.planes, true);
    if (reactions_.empty()) return;
    reactions_.apply(backend_, numbers_, now.room.data(), list_);
    apply_edges(now, {}, false);
  }

  /// Takes back the last step's trade of planes if its capture was given up.
  void keep_parity(bool is_odd, bool is_fitted) {
    if (is_odd == is_odd_) return;
    for (const batch& together : batches(is_fitted)) trade_planes(together);
    is_odd_ = is_odd;
  }

  void start_at_parity(bool is_odd) { is_odd_ = is_odd; }

  /// The ghosts must be filled.
  void mirror(const buffer<open_end, Backend>& ends, const driving_fields<Real>& now) const {
    const auto velocity = generate<vec<const Real*>>([&](int a) { return plane_of(now.velocity, a); });
    for (const entry& each : list_)
      for_each_index(backend_, static_cast<std::int64_t>(ends.size()),
                     mirror_density<Real>{ends.data(), velocity, each.values()});
    apply_edges(now, {}, false);
  }

  [[nodiscard]] species_view<Real> view(const entry& own, const driving_fields<Real>& now) const {
    return {own.density.view(),
            now.potential,
            own.options.advection ? now.velocity : field_view<const Real, 3>{},
            {},
            own.fixed_flux.view(),
            mover(own),
            noise(own, now.clock.fixed),
            now.room,
            now.shear,
            list_.handle_of(own).id - 1,
            now.faces};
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

  using batch = std::vector<entry*>;

  /// Species without noise go in pairs. Every other step takes the batches backwards, so that two steps bring
  /// each plane back to its species, as a graph needs.
  [[nodiscard]] POLYLBM_OUT_OF_LINE std::vector<batch> batches(bool is_fitted) {
    std::vector<batch> all;
    for (entry& each : list_) {
      const auto partner = std::ranges::find_if(all, [&](const batch& others) {
        const species_options& other = others[0]->options;
        return others.size() == 1 && !other.noise && other.advection == each.options.advection;
      });
      (is_fitted || each.options.noise || partner == all.end() ? all.emplace_back() : *partner)
          .push_back(&each);
    }
    if (is_odd_) std::ranges::reverse(all);
    return all;
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE transport_batch<Real> work_of(const batch& together,
                                                                  const driving_fields<Real>& now,
                                                                  const friction_planes<Real>& force) const {
    transport_batch<Real> work{.solids = now.room                    ? solids_are::fitted
                                         : now.shear || is_laid_out_ ? solids_are::plain
                                                                     : solids_are::absent,
                               .noise = noise(*together[0], 0),
                               .clock = now.clock,
                               .faces = now.faces};
    work.from[room_input] = now.room.data();
    for (const entry* const each : together) {
      const int s = work.count++;
      work.species[s] = mover(*each);
      work.from[density_input + s] = each->density.plane();
      work.to[s] = {spare_[s].plane(), each->remainder.plane()};
      if (each->options.valency != 0) work.from[potential_input] = now.potential.data();
      if (each->options.friction) work.force = force;
      for (int a = 0; a < 3 && each->options.advection; ++a)
        work.from[velocity_input + a] = plane_of(now.velocity, a);
    }
    return work;
  }

  void trade_planes(const batch& together) {
    for (std::size_t s = 0; s < together.size(); ++s) std::swap(together[s]->density, spare_[s]);
  }

  void apply_edges(const driving_fields<Real>& now, const vec<Real*, 6>& force, bool feeds) const {
    for (const entry& each : list_) {
      for_each_index(backend_, static_cast<std::int64_t>(each.edges.size()),
                     apply_edge<Real>{each.edges.data(), each.values(), now.room.data(), force, feeds});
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
  bool is_odd_ = false;
  bool is_laid_out_ = false;  ///< until then no cell is closed
};

}  // namespace polylbm::detail
