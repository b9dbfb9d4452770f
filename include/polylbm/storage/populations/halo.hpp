#pragma once

#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>
#include <polylbm/stencil/stencil.hpp>
#include <polylbm/storage/populations/slots.hpp>
#include <polylbm/storage/populations/streaming.hpp>
#include <polylbm/storage/streaming_route.hpp>

#include <algorithm>

namespace polylbm::detail {

/// Brings a rank the populations that its neighbours' cells have sent it, and only those.
template <stencil S, precision P, backend Backend>
class population_halo {
  using slots = streaming_slots<S, P>;

 public:
  population_halo(Backend backend, const domain& parts) : exchange_(backend, parts.ranks()) {
    exchange_.follow(plan_streaming<S>(parts, [](int i) { return slots::shift(i); }));
  }

  // Both take the storage as the sweep leaves it.

  void send(const population_values<slots>& swept) { exchange_.start(planes_in(swept.slots)); }
  void receive(const population_values<slots>& swept) { exchange_.finish(planes_in(swept.slots)); }

 private:
  static plane_set<storage_t<P>> planes_in(const slots& stored) {
    plane_set<storage_t<P>> all{{}, stored.outer.lower, {1, stored.row_pitch, stored.slab_pitch}};
    std::copy_n(stored.planes.elements, directions<S>, all.planes.elements);
    return all;
  }

  exchange<storage_t<P>, Backend> exchange_;
};

}  // namespace polylbm::detail
