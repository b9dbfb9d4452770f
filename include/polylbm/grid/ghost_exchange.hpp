#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>
#include <polylbm/grid/route.hpp>

#include <initializer_list>
#include <map>
#include <span>
#include <utility>

namespace polylbm::detail {

/// Brings all ghosts of this many planes.
template <on_demand Dummy = void>
route route_of_ghosts(const domain& parts, int planes) {
  return plan_route<Dummy>(parts.ranks(), parts.whole().size(), planes, arrays::same, [&](int rank, int k) {
    return claim{parts.own_of(rank), grown(parts.own_of(rank), parts.part().ghosts()), k};
  });
}

/// Fills the ghosts, edges and corners too, of planes that a `grid` over the domain numbers.
template <plain_data T, backend Backend>
class ghost_exchange {
 public:
  ghost_exchange(Backend backend, domain parts) : backend_(backend), parts_(std::move(parts)) {}

  /// Collective. Null planes are passed over; the others go in one message to each neighbour. Work that does
  /// not read the ghosts may run until `finish`, while they travel.
  POLYLBM_OUT_OF_LINE void start(std::span<T* const> planes) {
    if (!parts_.is_split()) return;
    const grid numbers(backend_, parts_.part());
    batch_ = {{}, numbers.stored().lower, {1, numbers.row(), numbers.slab()}};
    int count = 0;
    for (T* const plane : planes) {
      if (plane == nullptr) continue;
      if (count == batch_.capacity) exchange_of(std::exchange(count, 0)).run(batch_, batch_);
      batch_.planes[count++] = plane;
    }
    if (count > 0) (under_way_ = &exchange_of(count))->start(batch_);
  }

  POLYLBM_OUT_OF_LINE void finish() {
    if (under_way_ != nullptr) std::exchange(under_way_, nullptr)->finish(batch_);
  }

  void fill(std::span<T* const> planes) {
    start(planes);
    finish();
  }

  void fill(std::initializer_list<T*> planes) { fill(std::span(planes.begin(), planes.size())); }

 private:
  exchange<T, Backend>& exchange_of(int planes) {
    if (const auto found = exchanges_.find(planes); found != exchanges_.end()) return found->second;
    return exchanges_[planes] = parts_.ranks().agreed([&] {
      exchange<T, Backend> made(backend_, parts_.ranks());
      made.follow(route_of_ghosts(parts_, planes));
      return made;
    });
  }

  Backend backend_;
  domain parts_;
  std::map<int, exchange<T, Backend>> exchanges_;  ///< by the number of planes, made when first needed
  plane_set<T> batch_;
  exchange<T, Backend>* under_way_ = nullptr;
};

}  // namespace polylbm::detail
