#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/nodes.hpp>
#include <polylbm/coupling/particles/sampling.hpp>
#include <polylbm/coupling/particles/spreading.hpp>
#include <polylbm/coupling/particles/staging.hpp>
#include <polylbm/lb/fluid.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// One call on a fluid and the caller's particles: launches the passes.
template <flow_core Flow>
class particle_batch : public particle_staging<typename Flow::backend_type> {
 public:
  particle_batch(Flow& fluid, const particle_vectors& positions, const particle_options& options)
      : particle_staging<typename Flow::backend_type>(fluid.backend(), fluid.parts(), fluid.time(),
                                                      fluid.scratch_memory(), positions.count()),
        fluid_(fluid),
        lattice_(fluid.lattice()),
        finder_(this->find_nodes(positions, options, lattice_.walls, lattice_.shear)) {}

  [[nodiscard]] const node_finder& finder() const { return finder_; }

  template <int Size, std::invocable<std::int64_t, node, vec<double, Size>> Inspect>
  node_values<Size> sample(const Inspect& inspect) {
    const node_values<Size> values{
        this->template reserve<vec<double, Size>>(scratch::node_terms, finder_.size()), finder_.nodes()};
    flow_sampler<view> sampler{lattice_};
    if (const box all = finder_.own; crowded()) {
      sampler.cache = this->template reserve<flow_sample<real_of<view>>>(scratch::flow_field, all.volume());
      for_each_cell(fluid_.backend(), all, fill_flow_cache<view>{sampler});
    }
    for_each_index(
        fluid_.backend(), finder_.size(),
        sample_nodes<view, Size, Inspect>{finder_, sampler, this->routes().fetch(sampler), values, inspect});
    return values;
  }

  /// Allocates all that `spread` needs, so that nothing can fail once a pass has run.
  [[nodiscard]] const spread_target& prepare_spread() {
    fluid_.allocate_forces(force_kind::queued);
    this->ranks().agree([&] {
      target_ = {finder_,
                 this->total(),
                 finder_.cells,
                 finder_.own,
                 finder_.clock,
                 this->template reserve<spread_ledger>(scratch::ledger, 1),
                 this->template reserve<node>(scratch::found_nodes, nodes_served()),
                 this->template reserve<atomic_word>(scratch::cell_sums, 3 * finder_.own.volume()),
                 lattice_.walls};
    });
    lattice_.forces = fluid_.lattice().forces;
    return target_;
  }

  template <std::invocable<std::int64_t, bool> Force>
  void spread(const Force& force) {
    this->share_bound(&target_.ledger->bound);
    const auto outbox = this->routes().template outbox<vec<double>>();
    for_each_index(fluid_.backend(), finder_.size(), sum_forces<Force>{target_, force, outbox});
    this->routes().deliver(outbox, sum_guest_force{target_});
    // A pass over the nodes reaches their walls too. Without it the walls need their own, if they are fewer.
    const bool by_nodes = !crowded() || lattice_.walls.slots > nodes_served();
    const deposit_forces<real_of<view>> deposit{target_,
                                                by_nodes ? 1 : std::max<std::int64_t>(lattice_.walls.slots, 1),
                                                unchecked<true>(lattice_.forces.queued)};
    if (!by_nodes) for_each_cell(fluid_.backend(), finder_.own, deposit);
    for_each_index(fluid_.backend(), deposit.wall_slots + (by_nodes ? nodes_served() : 0), deposit);
  }

 private:
  using view = typename Flow::view;

  [[nodiscard]] std::int64_t nodes_served() const { return finder_.size() + this->guests(); }

  /// Whether a pass over all cells is cheaper than one over the nodes: a scattered access costs about three in
  /// order. On a GPU a small box takes as long as a launch either way, so there it gets the fewest launches.
  [[nodiscard]] bool crowded() const {
    constexpr std::int64_t worth_a_launch = replayable<typename Flow::backend_type> ? 1 << 17 : 0;
    return 3 * nodes_served() > finder_.own.volume() + worth_a_launch;
  }

  Flow& fluid_;
  lattice_view<view> lattice_;
  node_finder finder_;
  spread_target target_{};
};

}  // namespace polylbm::detail
