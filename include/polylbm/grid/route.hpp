#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/grid/messenger.hpp>
#include <polylbm/grid/packing.hpp>
#include <polylbm/grid/team.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

// Halos, the shear plane, coarse grids and the FFT's transposes are all one problem: each rank has a box of a
// periodic field and wants another. Every rank works out its own messages from the same description.

namespace polylbm::detail {

/// What a rank has and wants of one plane of values. The boxes may lie in any periodic image.
struct claim {
  box has;
  box wants;
  int plane = 0;
  cell offset{};  ///< the wanted cell x takes the value of x + offset
};

/// Each part of the buffer that travels, as pieces of a field and as messages.
struct route_end {
  std::vector<piece> pieces;
  std::vector<message> messages;
  std::int64_t first = 0;  ///< of the messages, in the buffer
  std::int64_t count = 0;
};

/// The buffer holds what is sent, then what the rank copies for itself, then what is received.
struct route {
  route_end source;
  route_end target;

  [[nodiscard]] std::int64_t size() const { return target.first + target.count; }
};

/// Calls `visit(from, to)` for each box of what one has that another wants, in the coordinates of each.
POLYLBM_OUT_OF_LINE inline void for_each_overlap(extents period, const box& has, const claim& taker,
                                                 function_ref<void(const box&, const box&)> visit) {
  if (has.empty() || taker.wants.empty()) return;
  const box wanted = moved(taker.wants, taker.offset);
  const auto floor_of = [](int a, int b) { return a / b - (a % b < 0 ? 1 : 0); };
  box images;
  for (int a = 0; a < 3; ++a) {
    images.lower[a] = floor_of(wanted.lower[a] - has.upper[a], period[a]) + 1;
    images.upper[a] = floor_of(wanted.upper[a] - 1 - has.lower[a], period[a]) + 1;
  }
  in_flat_order(images, [&](cell image) {
    const cell shift{image.x * period.x, image.y * period.y, image.z * period.z};
    const box common = intersection(moved(has, shift), wanted);
    visit(moved(common, -shift), moved(common, -taker.offset));
  });
}

/// Whether the source and the target are one array, in which what a rank has can stay where it is.
enum class arrays { same, different };

/// `describe(rank, k)` is claim k of any rank.
template <on_demand = void>
route plan_route(const team& ranks, extents period, int claims, arrays memory,
                 function_ref<claim(int, int)> describe) {
  route planned;
  std::int64_t filled = 0;
  const auto list = [&](int giver, int taker) {
    const std::int64_t first = filled;
    for (int k = 0; k < claims; ++k) {
      const claim wanted = describe(taker, k);
      for_each_overlap(period, describe(giver, k).has, wanted, [&](const box& from, const box& to) {
        if (giver == taker && memory == arrays::same && from == to) return;
        if (giver == ranks.rank()) planned.source.pieces.push_back({from, wanted.plane, filled});
        if (taker == ranks.rank()) planned.target.pieces.push_back({to, wanted.plane, filled});
        filled += from.volume();
      });
    }
    return filled - first;
  };
  const auto list_others = [&](route_end& end, bool sending) {
    end.first = filled;
    for (int other = 0; other < ranks.size(); ++other) {
      if (other == ranks.rank()) continue;
      const std::int64_t count = sending ? list(ranks.rank(), other) : list(other, ranks.rank());
      if (count > 0) end.messages.push_back({other, end.count, count});
      end.count += count;
    }
  };
  list_others(planned.source, true);
  list(ranks.rank(), ranks.rank());
  list_others(planned.target, false);
  if (std::max(planned.source.count, planned.target.count) > most_elements_sent)
    fail<std::length_error>("a rank would trade more than ", most_elements_sent,
                            " values at once; use more ranks");
  return planned;
}

}  // namespace polylbm::detail
