#pragma once

#include <polylbm/backend/algorithms.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace polylbm::detail {

using link_index = std::uint32_t;
inline constexpr std::int64_t most_links = std::numeric_limits<link_index>::max();

/// A link leads from one of the rank's fluid cells into a solid cell, which may be a ghost.
struct alignas(16) link {
  cell from{};
  std::uint32_t direction : 5 = 0;
  solid_slot owner : 27 = no_solid;

  POLYLBM_HOST_DEVICE explicit operator bool() const { return owner != no_solid; }
};

/// How a link into a smooth solid is cut.
struct link_cut {
  float fraction = 0.5;  ///< of the link, from its fluid cell, at which the solid begins
  link_index entry = 0;  ///< in the solid's table of cuts
};

/// A list of links as kernels see it.
struct link_view {
  const link* links = nullptr;
  const link_cut* cuts = nullptr;       ///< only smooth solids have them
  const link_index* members = nullptr;  ///< the links' places, in the order of their owners
  const link_index* starts = nullptr;   ///< where each slot's members start, and where the last one's end
  std::int64_t room = 0;                ///< the number of links
};

template <backend Backend>
std::vector<link> links_on_host(Backend backend, const link_view& list) {
  std::vector<link> all(list.room);
  if (list.room > 0) copy(backend, all.data(), list.links, all.size() * sizeof(link));
  return all;
}

/// A solid cell, with a bit for each direction along which a link enters it.
struct surface_cell {
  cell at{};
  solid_slot owner = no_solid;
  std::uint32_t entering = 0;

  POLYLBM_HOST_DEVICE explicit operator bool() const { return entering != 0; }
};

/// What the kernels of a search share.
struct link_search {
  velocity_set stencil;
  owner_map solids;
  box_part part;
  link_group group = link_group::plain;

  [[nodiscard]] POLYLBM_HOST_DEVICE cell upstream(cell at, int direction) const {
    return neighbour(part.stored, at, -stencil.velocity[direction]);
  }
};

struct find_surface : link_search {
  POLYLBM_HOST_DEVICE surface_cell operator()(cell at) const {
    surface_cell found{at, solids.owners(at)};
    if (found.owner == no_solid || group_of(solids.rows[found.owner].rule.kind) != group) return found;
    const bool inner = grown(part.own, {-1, -1, stencil.dimensions < 3 ? 0 : -1}).contains(at);
    for (int i = 0; i < stencil.directions; ++i) {
      const cell from = inner ? at - stencil.velocity[i] : upstream(at, i);
      if ((inner || part.own.contains(from)) && solids.owners(from) == no_solid) found.entering |= 1U << i;
    }
    return found;
  }
};

/// Runs over the two directions of a pair, the surface cells, and all pairs, as x, y and z. The links that it
/// selects are thus in their final order.
struct find_link : link_search {
  const surface_cell* surface;

  POLYLBM_HOST_DEVICE link operator()(cell candidate) const {
    const surface_cell solid = surface[candidate.y];
    const int direction = stencil.pairs[candidate.z][candidate.x];
    if ((solid.entering >> direction & 1U) == 0) return {};
    return {upstream(solid.at, direction), static_cast<std::uint32_t>(direction) % 32,
            solid.owner & most_solids};
  }
};

/// Cuts each link, and prepares the sort by owners.
struct finish_link : link_search {
  const link* links;
  link_cut* cuts;
  sort_key* owners;
  link_index* places;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t place) const {
    const link path = links[place];
    owners[place] = static_cast<sort_key>(path.owner);
    places[place] = static_cast<link_index>(place);
    if (cuts != nullptr) cuts[place] = cut_of(path);
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE link_cut cut_of(const link& path) const {
    const solid_row& solid = solids.rows[path.owner];
    const cell step = stencil.velocity[path.direction];
    const std::int64_t entry = place_of(key_of_link(part.whole, path.from, step), solid.cuts, solid.cut_count);
    const cell inside = solid.where.unwrapped(path.from + step);
    const double fraction = entry < solid.cut_count ? solid.cuts[entry].values[0]
                                                    : solid.outline.crossing(centre_of<double>(inside - step),
                                                                             centre_of<double>(inside));
    return {static_cast<float>(fraction), static_cast<link_index>(entry)};
  }
};

struct find_start {
  const sort_key* sorted_owners;
  std::int64_t size;
  link_index* starts;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t slot) const {
    std::int64_t low = 0;
    for (std::int64_t high = size; low < high;) {
      const std::int64_t middle = (low + high) / 2;
      sorted_owners[middle] < slot ? low = middle + 1 : high = middle;
    }
    starts[slot] = static_cast<link_index>(low);
  }
};

/// The links into one group of a map's solids, found and sorted on the backend.
///
/// They are sorted by their pair of opposite directions, whose populations lie in the same
/// two planes. Within a pair they stand in the order of memory, so that a pass fetches no line twice.
template <backend Backend>
class link_list {
 public:
  explicit link_list(Backend backend) : backend_(backend) {}

  [[nodiscard]] link_view view() const {
    return {links_.data(), cuts_.data(), members_.data(), starts_.data(),
            static_cast<std::int64_t>(links_.size())};
  }

  /// Replaces the list. It waits for the number of links, and allocates.
  void find(const link_search& given);

 private:
  struct scratch_arrays {
    buffer<selection_counts, Backend> counts;  ///< of the surface cells, and of the links
    buffer<surface_cell, Backend> surface;
    buffer<sort_key, Backend> owners;  ///< as found, and then sorted
    buffer<link_index, Backend> places;
    buffer<std::byte, Backend> for_sort;
  };

  Backend backend_;
  buffer<link, Backend> links_;
  buffer<link_cut, Backend> cuts_;
  buffer<link_index, Backend> members_;
  buffer<link_index, Backend> starts_;
};

template <backend Backend>
void link_list<Backend>::find(const link_search& given) {
  scratch_arrays scratch;
  scratch.counts.make_room(backend_, 2);
  selection_counts* const counts = scratch.counts.data();
  const auto room_for = [&](int list, std::int64_t most, std::string_view what) {
    const std::int64_t room = scratch.counts.read(list).total;
    if (room > most)
      fail<std::length_error>("the solids have ", room, what, "; one rank can hold at most ", most);
    return static_cast<std::size_t>(room);
  };

  count_selected(backend_, given.part.stored, find_surface{given}, counts);
  scratch.surface = {backend_, room_for(0, std::numeric_limits<int>::max(), " surface cells")};
  const std::span surface(scratch.surface.data(), scratch.surface.size());
  write_selected(backend_, given.part.stored, find_surface{given}, counts, surface);

  const box candidates(extents{2, static_cast<int>(surface.size()), given.stencil.directions / 2});
  const find_link finder{given, surface.data()};
  count_selected(backend_, candidates, finder, counts + 1);
  const std::size_t found = room_for(1, most_links, " links");
  links_ = {backend_, found};
  cuts_ = {backend_, given.group == link_group::smooth ? found : 0};
  members_ = {backend_, found};
  starts_ = {backend_, static_cast<std::size_t>(given.solids.slots + 1)};
  scratch.owners = {backend_, 2 * found};
  scratch.places = {backend_, found};
  write_selected(backend_, candidates, finder, counts + 1, std::span(links_.data(), links_.size()));

  const std::int64_t room = view().room;
  sort_key* const owners = scratch.owners.data();
  for_each_index(backend_, room,
                 finish_link{given, links_.data(), cuts_.data(), owners, scratch.places.data()});
  sort_by_key(backend_,
              {owners, scratch.places.data(), owners + room, members_.data(), room,
               static_cast<sort_key>(given.solids.slots + 1)},
              scratch.for_sort);
  for_each_index(backend_, given.solids.slots + 1, find_start{owners + room, room, starts_.data()});
}

}  // namespace polylbm::detail
