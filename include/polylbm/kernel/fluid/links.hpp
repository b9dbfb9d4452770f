#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/kernel/fluid/populations.hpp>
#include <polylbm/kernel/sweep.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>

#include <cstdint>
#include <iterator>
#include <span>
#include <stdexcept>

namespace polylbm {
namespace kernel {

/// From a fluid cell, along a direction of the stencil, into a wall cell that moves with `velocity`.
struct wall_link {
  cell from{};
  int direction = 0;
  vector3 velocity{};
};

}  // namespace kernel

namespace detail {

/// A kernel cannot throw, so a link with no such direction is passed over like one outside the box.
template <stencil S>
POLYLBM_HOST_DEVICE bool is_listed(const kernel::wall_link& given, const box& region) {
  return region.contains(given.from) && given.direction >= 0 && given.direction < directions<S>;
}

template <in_flight_view View>
struct reflect_listed {
  View populations;
  const kernel::wall_link* links;
  box region;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const kernel::wall_link given = links[index];
    if (!is_listed<stencil_of<View>>(given, region)) return;
    using S = stencil_of<View>;
    const int i = given.direction;
    const real_of<View> out = populations.sent(given.from, i);
    populations.replace_received(given.from, opposite_of<S>(i),
                                 returning(populations, given.from, i, out, speed_along<S>(i, given.velocity)));
  }
};

template <in_flight_view View>
struct launch_bounce_back {
  View populations;
  std::span<const kernel::wall_link> links;

  template <backend Backend>
  void operator()(Backend backend, const box& region) const {
    for_each_index(backend, std::ssize(links), reflect_listed<View>{populations, links.data(), region});
  }
};

template <in_flight_view View>
struct listed_force {
  View populations;
  const kernel::wall_link* links;

  POLYLBM_HOST_DEVICE vec<double> operator()(cell index) const {
    using S = stencil_of<View>;
    const kernel::wall_link given = links[index.x];
    const int i = given.direction;
    if (!is_listed<S>(given, populations.cells())) return {};
    const double exchanged =
        double{populations.sent(given.from, i)} + populations.slots.received(given.from, opposite_of<S>(i));
    return link_force(velocity_of<S>(i), weight_of<S>(i), exchanged, populations.reference_density());
  }
};

}  // namespace detail

namespace kernel {

/// Half-way bounce-back, between `collide` and `stream` and after the ghosts are filled: writes into each
/// link's wall cell what its fluid cell will pull. The links lie in the backend's memory; a box selects them by
/// `from`.
template <caller_populations P>
[[nodiscard]] auto bounce_back(const P& collided, std::span<const wall_link> links) {
  const auto values = detail::plain(collided);
  return sweep(values.cells(), values.stored(),
               detail::launch_bounce_back<decltype(detail::plain(collided))>{values, links});
}

/// The momentum that the links from the view's own cells gave their wall. Call it after `bounce_back`; it
/// waits.
template <backend Backend, caller_populations P>
[[nodiscard]] Eigen::Vector3d wall_force(Backend backend, const P& collided, std::span<const wall_link> links) {
  if (links.size() > detail::largest_coordinate) {
    detail::fail<std::length_error>("there are ", links.size(), " links; pass at most ",
                                    detail::largest_coordinate, " at a time");
  }
  const detail::listed_force<decltype(detail::plain(collided))> term{detail::plain(collided), links.data()};
  const box indices(extents{static_cast<int>(links.size())});
  return detail::to_result(reduce(backend, indices, vec<double>{}, term, detail::plus{}));
}

}  // namespace kernel
}  // namespace polylbm
