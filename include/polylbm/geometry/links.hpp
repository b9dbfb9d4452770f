#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>
#include <polylbm/lb/walls/map.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace polylbm::detail {

inline constexpr wall_slot most_walls = (1U << 27U) - 1;

using link_index = std::uint32_t;
inline constexpr std::size_t most_links = std::numeric_limits<link_index>::max();

/// From one of the rank's fluid cells into a wall, which may be a ghost.
struct alignas(16) link {
  cell from;
  std::uint32_t direction : 5;
  wall_slot slot : 27;
};

/// A wall cell, with a bit for each direction along which a link enters it.
struct surface_cell {
  cell at;
  wall_slot slot = no_wall;
  std::uint32_t entering = 0;

  POLYLBM_HOST_DEVICE explicit operator bool() const { return entering != 0; }
};

template <stencil S>
struct find_surface {
  wall_map walls;
  box_part part;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE surface_cell operator()(cell at) const {
    surface_cell found{at, walls.owners(at)};
    if (found.slot == no_wall) return found;
    for_each_direction<S>([&](int i) {
      const cell from = neighbour(part.stored, at, -velocity_of<S>(i));
      if (part.own.contains(from) && walls.owners(from) == no_wall) found.entering |= 1U << i;
    });
    return found;
  }
};

template <in_flight_view View>
struct reflect_link {
  using S = stencil_of<View>;

  View populations;
  const link* links;
  std::int64_t count;
  const wall_row* rows;  ///< null while all walls rest
  real_of<View>* exchanged;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
#ifndef __CUDA_ARCH__
    // Each link misses the cache twice, and a CPU does not look far enough ahead by itself.
    const link ahead = links[std::min(index + 24, count - 1)];
    __builtin_prefetch(&populations.sent(ahead.from, ahead.direction));
    __builtin_prefetch(&populations.received(ahead.from, opposite_of<S>(ahead.direction)), 1);
#endif
    const link path = links[index];
    const int direction = path.direction;
    if (rows == nullptr) {
      exchanged[index] = reflect(populations, path.from, direction, 0);
    } else {
      const vec<double> velocity = rows[path.slot].motion.at(path.from + velocity_of<S>(direction));
      exchanged[index] = reflect(populations, path.from, direction, speed_along<S>(direction, velocity));
    }
  }
};

POLYLBM_HOST_DEVICE inline wall_load load_of(const vec<double>& force, const vec<double>& lever) {
  const vec<double> torque = cross(lever, force);
  return {force[0], force[1], force[2], torque[0], torque[1], torque[2]};
}

/// The resting fluid's pressure dwarfs the rest, and cancels around a body. With few digits it sums exactly.
struct split_load {
  wall_load coarse{};
  wall_load fine{};

  POLYLBM_HOST_DEVICE friend split_load operator+(const split_load& left, const split_load& right) {
    return {left.coarse + right.coarse, left.fine + right.fine};
  }
};

template <stencil S, std::floating_point Real>
struct link_load {
  const link_index* members;
  const link* links;
  const Real* exchanged;
  placement where;
  vec<double> pivot;
  double reference_density;

  POLYLBM_HOST_DEVICE split_load operator()(cell member) const {
    const link_index index = members[member.x];
    const link path = links[index];
    const int direction = path.direction;
    const vec<double> lever = centre_of<double>(where.unwrapped(path.from + velocity_of<S>(direction))) - pivot;
    const vec<double> pressure = link_force<S>(direction, 0, reference_density);
    const auto coarse = generate<vec<double>>([&](int a) {
      return std::bit_cast<double>(std::bit_cast<std::uint64_t>(pressure[a]) & ~std::uint64_t{0xFFFFFFFF});
    });
    return {load_of(coarse, lever),
            load_of(pressure - coarse + link_force<S>(direction, exchanged[index], 0), lever)};
  }
};

/// Lays items out group by group, in the order in which they come: `count` each, `close`, then `place` each.
class counting_sort {
 public:
  explicit counting_sort(std::size_t groups) : next_(groups + 1) {}

  void count(std::size_t group) { ++next_[group + 1]; }

  /// Returns where each group starts, and then the number of all items.
  std::vector<std::size_t> close() {
    std::partial_sum(next_.begin(), next_.end(), next_.begin());
    return next_;
  }

  std::size_t place(std::size_t group) { return next_[group]++; }

 private:
  std::vector<std::size_t> next_;
};

/// The links of all walls, and the momentum that each carried in the last step.
///
/// The links along a pair of opposite directions touch the same two planes. They stand together, in the order
/// of memory, so that the pass fetches no line twice. A second list finds each wall's links.
template <stencil S, std::floating_point Real, backend Backend>
class wall_links {
 public:
  wall_links() = default;

  wall_links(Backend backend, const wall_map& walls, const box_part& part, std::size_t slots) {
    const std::vector<surface_cell> surface = collect(backend, part.stored, find_surface<S>{walls, part});
    const auto for_each_link = [&](auto visit) {
      for (const surface_cell& solid : surface) {
        for (std::uint32_t bits = solid.entering; bits != 0; bits &= bits - 1) {
          const int direction = std::countr_zero(bits);
          visit(solid, direction, std::min(direction, opposite_of<S>(direction)));
        }
      }
    };
    counting_sort by_pair(directions<S>);
    counting_sort by_wall(slots);
    for_each_link([&](const surface_cell& solid, int /*direction*/, int pair) {
      by_pair.count(pair);
      by_wall.count(solid.slot);
    });
    starts_ = by_wall.close();
    const std::size_t count = by_pair.close().back();
    if (count > most_links)
      fail<std::length_error>("the walls have ", count, " links; one rank can hold at most ", most_links);

    std::vector<link> links(count);
    std::vector<link_index> members(count);
    for_each_link([&](const surface_cell& solid, int direction, int pair) {
      const std::size_t place = by_pair.place(pair);
      const cell from = neighbour(part.stored, solid.at, -velocity_of<S>(direction));
      links[place] = {from, static_cast<std::uint32_t>(direction) % 32, solid.slot & most_walls};
      members[by_wall.place(solid.slot)] = static_cast<link_index>(place);
    });
    links_ = buffer<link, Backend>(backend, links);
    members_ = buffer<link_index, Backend>(backend, members);
    exchanged_ = buffer<Real, Backend>(backend, count);
  }

  /// The wall pass: one launch for all walls.
  template <in_flight_view View>
  void reflect_all(Backend backend, const View& populations, const wall_row* rows) {
    const auto count = static_cast<std::int64_t>(links_.size());
    for_each_index(backend, count,
                   reflect_link<View>{populations, links_.data(), count, rows, exchanged_.data()});
  }

  [[nodiscard]] wall_load load_on(Backend backend, wall_slot slot, const placement& where,
                                  const vec<double>& pivot, double reference_density) const {
    const std::size_t end = starts_[slot + 1];
    split_load total{};
    for (std::size_t first = starts_[slot]; first < end; first += largest_coordinate) {
      const box stretch(extents{static_cast<int>(std::min<std::size_t>(end - first, largest_coordinate))});
      const link_load<S, Real> term{members_.data() + first, links_.data(), exchanged_.data(), where, pivot,
                                    reference_density};
      total = total + reduce(backend, stretch, split_load{}, term, plus{});
    }
    return total.coarse + total.fine;
  }

  [[nodiscard]] std::size_t bytes() const { return links_.bytes() + members_.bytes() + exchanged_.bytes(); }

 private:
  std::vector<std::size_t> starts_;  ///< of each wall's members
  buffer<link_index, Backend> members_;
  buffer<link, Backend> links_;
  buffer<Real, Backend> exchanged_;
};

}  // namespace polylbm::detail
