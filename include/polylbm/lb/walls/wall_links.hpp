#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/lb/walls/loads.hpp>
#include <polylbm/storage/view.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace polylbm::detail {

/// A list of links, and what each did in the last step.
template <std::floating_point Real>
struct recorded_links : link_view {
  Real* exchanged = nullptr;  ///< what went out plus what came back
  Real* lost = nullptr;       ///< what went out less what came back; plain walls do not record it

  /// Tells a CPU of a link that comes soon, in this order or in that of the list. g++ would drop a call that
  /// only prefetches.
  template <locates_links View>
  [[gnu::always_inline]] POLYLBM_HOST_DEVICE void look_ahead(
      [[maybe_unused]] const View& populations, [[maybe_unused]] std::int64_t place,
      [[maybe_unused]] const link_index* order = nullptr) const {
#ifndef __CUDA_ARCH__
    const std::int64_t soon = std::min(place + 24, room - 1);
    const link path = links[order != nullptr ? order[soon] : soon];
    populations.fetch_ahead(populations.locate(path.from, path.direction));
#endif
  }

  /// Hands a link's cell what comes back.
  template <in_flight_view View>
  POLYLBM_HOST_DEVICE void settle(const View& populations, std::int64_t index, Real back) const {
    const link path = links[index];
    const Real out = populations.sent(path.from, path.direction);
    populations.replace_received(path.from, opposite_of<stencil_of<View>>(path.direction), back);
    exchanged[index] = out + back;
    lost[index] = out - back;
  }
};

/// The links of one group of a fluid's solids, and sums over those of each solid on this rank.
template <std::floating_point Real, backend Backend>
class wall_links {
 public:
  wall_links() : list_(Backend{}) {}

  wall_links(Backend backend, const link_search& search) : backend_(backend), list_(backend) {
    list_.find(search);
    const auto room = static_cast<std::size_t>(list_.view().room);
    exchanged_ = {backend, room};
    lost_ = {backend, search.group == link_group::plain ? 0 : room};
  }

  [[nodiscard]] recorded_links<Real> view() const { return {list_.view(), exchanged_.data(), lost_.data()}; }

  /// About the corner of the solid's frame, with the pressure of a resting fluid of this density.
  [[nodiscard]] wall_load load_on(solid_slot slot, const link_search& search, double resting_density) {
    const link_load<Real> term{search.stencil, view(), search.solids.rows, exchanged_.data(), resting_density};
    const split_load total = sums_of(term, slot, 1, loads_).front();
    return total.coarse + total.fine;
  }

  [[nodiscard]] double lost_to(solid_slot slot) {
    return sums_of(link_loss<Real>{view(), lost_.data()}, slot, 1, tallies_).front()[0];
  }

  /// The sums of `link_inflow` over the links of `count` solids, from the slot `first` on.
  [[nodiscard]] std::vector<link_tally> inflows(solid_slot first, std::int64_t count,
                                                const link_search& search) {
    return sums_of(link_inflow{search, view()}, first, count, tallies_);
  }

  [[nodiscard]] std::vector<link_tally> crossflows(solid_slot first, std::int64_t count,
                                                   const link_search& search) {
    return sums_of(link_crossflow{search, view()}, first, count, tallies_);
  }

 private:
  template <std::invocable<std::int64_t> Term, plain_data Sum>
  std::vector<Sum> sums_of(const Term& term, solid_slot first, std::int64_t count, buffer<Sum, Backend>& room) {
    std::vector<Sum> sums(count);
    if (view().room == 0) return sums;
    const segments members{view().starts + first, count};
    room.make_room(backend_, members.room());
    sum_segments(backend_, members, term, room.data());
    room.download(sums);
    return sums;
  }

  Backend backend_{};
  link_list<Backend> list_;
  buffer<Real, Backend> exchanged_;
  buffer<Real, Backend> lost_;
  buffer<split_load, Backend> loads_;
  buffer<link_tally, Backend> tallies_;
};

}  // namespace polylbm::detail
