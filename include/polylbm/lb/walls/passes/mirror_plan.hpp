#pragma once

// Slip walls and outlets both act as mirrors. A link from x along n + t, where n is the face's normal and t
// lies in the face, then trades with its partner: the link from x + t along n − t. That may be another rank's.

#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/geometry/link_table.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>
#include <polylbm/lb/walls/link_speed.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <tuple>
#include <vector>

namespace polylbm::detail {

/// A step to a neighbour, in a quarter of the bytes.
struct short_step {
  std::int8_t x = 0;
  std::int8_t y = 0;
  std::int8_t z = 0;

  POLYLBM_HOST_DEVICE static short_step of(cell step) {
    return {static_cast<std::int8_t>(step.x), static_cast<std::int8_t>(step.y),
            static_cast<std::int8_t>(step.z)};
  }
  POLYLBM_HOST_DEVICE operator cell() const { return {x, y, z}; }
};

struct alignas(8) mirror_link {
  short_step tangent{};      ///< t, which is the whole step at an outer edge
  short_step to_partner{};   ///< t, less what is turned back
  bool is_turned = false;    ///< whether a slip wall stands in an outlet's way
  bool is_mirrored = false;  ///< whether it has a partner, which may be the link itself
};

struct find_mirror : link_search {
  const link* links;
  mirror_link* mirrors;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const cell from = links[index].from;
    const cell step = stencil.velocity[links[index].direction];
    const auto reflects = [&](cell at) {
      const link_kind kind = solids.rule_at(at).kind;
      return group == link_group::slip ? kind == link_kind::slipping : is_outlet(kind);
    };
    const auto beside = [&](cell offset) { return neighbour(part.stored, from, offset); };
    const cell normal = normal_part(part.stored, from, step, reflects);
    const cell tangent = step - normal;
    const auto slips = [&](cell at) { return solids.rule_at(at).kind == link_kind::slipping; };
    const bool turns = group == link_group::open && slips(beside(tangent));
    const cell to_partner = turns ? tangent - normal_part(part.stored, from, tangent, slips) : tangent;
    const cell there = beside(to_partner);
    mirrors[index] = {short_step::of(tangent), short_step::of(to_partner), turns,
                      normal != cell{} && reflects(beside(step)) && reflects(beside(step - to_partner)) &&
                          !solids.is_solid(there) &&
                          normal_part(part.stored, there, step - to_partner - to_partner, reflects) == normal};
  }
};

/// What the host works out from the links.
struct mirror_pairs {
  std::vector<link_key> cells;
  std::vector<link_index> members;   ///< the links, cell by cell
  std::vector<link_index> starts;    ///< of each cell's members, and then their end
  std::vector<link_index> partners;  ///< those of other ranks stand behind this one's links
  std::vector<link_index> leaving;   ///< the links that other ranks need
  std::vector<message> messages;     ///< the same go out and come in
};

template <on_demand = void>
mirror_pairs pair_links(const domain& parts, const velocity_set& stencil, const std::vector<link>& links,
                        const std::vector<mirror_link>& mirrors) {
  const box& whole = parts.whole();
  const auto own_key = [&](link_index k) {
    return key_of_link(whole, links[k].from, stencil.velocity[links[k].direction]);
  };
  mirror_pairs found;
  found.partners.resize(links.size());
  std::iota(found.partners.begin(), found.partners.end(), 0);
  found.members = found.partners;
  std::ranges::sort(found.members, {}, own_key);

  std::vector<std::tuple<int, link_key, link_index>> remote;
  for (link_index place = 0; place < links.size(); ++place) {
    const link_index k = found.members[place];
    if (const link_key here = key_of_link(whole, links[k].from); place == 0 || here != found.cells.back()) {
      found.cells.push_back(here);
      found.starts.push_back(place);
    }
    if (!mirrors[k].is_mirrored) continue;
    const cell way = mirrors[k].to_partner;
    const cell there = neighbour(whole, links[k].from, way);
    const link_key partner = key_of_link(whole, there, stencil.velocity[links[k].direction] - way - way);
    if (parts.own().contains(there)) {
      found.partners[k] = *std::ranges::lower_bound(found.members, partner, {}, own_key);
    } else {
      remote.emplace_back(parts.owner(there), std::min(partner, own_key(k)),
                          k);  // both ranks sort a pair alike
    }
  }
  found.starts.push_back(static_cast<link_index>(links.size()));

  std::ranges::sort(remote);
  for (const auto& [rank, pair, k] : remote) {
    if (found.messages.empty() || found.messages.back().rank != rank)
      found.messages.push_back({rank, std::ssize(found.leaving), 0});
    ++found.messages.back().count;
    found.partners[k] = static_cast<link_index>(links.size() + found.leaving.size());
    found.leaving.push_back(k);
  }
  return found;
}

/// What comes back along a link is what it has `kept`, plus its partner's offer.
template <std::floating_point Real>
struct mirror_view {
  const mirror_link* mirrors;
  const link_index* members;
  const link_index* starts;
  const link_index* partners;
  Real* kept;
  Real* offers;
};

/// Offers as a field along x, which is what an exchange moves.
template <std::floating_point Real>
struct listed_offers {
  Real* offers;
  const link_index* places;  ///< or null for all, in order

  POLYLBM_HOST_DEVICE Real& operator()(cell at, int /*plane*/) const {
    return offers[places != nullptr ? places[at.x] : at.x];
  }
};

/// The pairs of one list of links, in the backend's memory.
template <std::floating_point Real, backend Backend>
class mirror_plan {
 public:
  mirror_plan() = default;

  POLYLBM_OUT_OF_LINE mirror_plan(Backend backend, const domain& parts, const link_search& search,
                                  const link_view& list)
      : mirrors_(backend, static_cast<std::size_t>(list.room)), exchange_(backend, parts.ranks()) {
    if (list.room == 0) return;
    for_each_index(backend, list.room, find_mirror{search, list.links, mirrors_.data()});
    const std::vector<link> links = links_on_host(backend, list);
    std::vector<mirror_link> mirrors(list.room);
    mirrors_.download(mirrors);

    const mirror_pairs found = pair_links(parts, search.stencil, links, mirrors);
    cells_ = found.cells;
    members_ = {backend, found.members};
    starts_ = {backend, found.starts};
    partners_ = {backend, found.partners};
    leaving_ = {backend, found.leaving};
    kept_ = {backend, links.size()};
    offers_ = {backend, links.size() + found.leaving.size()};
    if (found.leaving.empty()) return;
    const std::int64_t count = std::ssize(found.leaving);
    const box row(extents{static_cast<int>(count)});
    exchange_.follow(
        {{{{row, 0, 0}}, found.messages, 0, count}, {{{row, 0, count}}, found.messages, count, count}});
  }

  [[nodiscard]] const std::vector<link_key>& cells() const { return cells_; }

  [[nodiscard]] mirror_view<Real> view() const {
    return {mirrors_.data(), members_.data(), starts_.data(), partners_.data(), kept_.data(), offers_.data()};
  }

  void trade_offers() {
    if (leaving_.size() == 0) return;
    exchange_.start(listed_offers<Real>{offers_.data(), leaving_.data()});
    exchange_.finish(listed_offers<Real>{offers_.data() + kept_.size(), nullptr});
  }

 private:
  std::vector<link_key> cells_;
  buffer<mirror_link, Backend> mirrors_;
  buffer<link_index, Backend> members_;
  buffer<link_index, Backend> starts_;
  buffer<link_index, Backend> partners_;
  buffer<link_index, Backend> leaving_;
  buffer<Real, Backend> kept_;
  buffer<Real, Backend> offers_;
  exchange<Real, Backend> exchange_;
};

}  // namespace polylbm::detail
