#pragma once

#include <polylbm/backend/algorithms.hpp>
#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/grid/communicator.hpp>
#include <polylbm/grid/team.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// The cut faces of the largest part. One across x counts twice, as it also breaks the rows that kernels run
/// along.
inline double surface_of(extents cells, extents split) {
  const auto side = [&](int a) { return std::ceil(static_cast<double>(cells[a]) / split[a]); };
  double surface = 0;
  for (int a = 0; a < 3; ++a) {
    if (split[a] > 1) surface += (a == 0 ? 2 : 1) * side((a + 1) % 3) * side((a + 2) % 3);
  }
  return surface;
}

inline extents best_split(extents cells, int ranks) {
  extents best{};
  for (int x = 1; x <= std::min(ranks, cells.x); ++x) {
    for (int y = 1; y <= std::min(ranks / x, cells.y); ++y) {
      const extents split{x, y, ranks / x / y};
      if (box(split).volume() != ranks || split.z > cells.z) continue;
      if (best.x == 0 || surface_of(cells, split) < surface_of(cells, best)) best = split;
    }
  }
  if (best.x == 0) {
    fail("a box of ", cells, " cells cannot hold ", ranks,
         " ranks; they must form a grid with at most one rank for each cell along each axis");
  }
  return best;
}

inline extents checked_split(extents cells, int ranks, extents split) {
  for (int a = 0; a < 3; ++a) {
    if (split[a] < 1 || split[a] > cells[a])
      fail("the split is ", split, "; each number must be from 1 to the box's cells, ", cells);
  }
  if (1.0 * split.x * split.y * split.z != ranks)
    fail("the split is ", split, "; its product must be the number of ranks, ", ranks);
  return split;
}

/// A periodic box that starts at the origin, cut into a grid of parts, one for each rank.
class domain {
 public:
  /// A box that is not split.
  explicit domain(extents cells) : domain(team{}, whole_sides(cells)) {}

  /// Collective.
  domain(extents cells, const communicator& among) : domain(ranks_of(among), cut(cells, among)) {}

  [[nodiscard]] const team& ranks() const { return ranks_; }
  [[nodiscard]] bool is_split() const { return !ranks_.alone(); }
  [[nodiscard]] const box_part& part() const { return part_; }
  [[nodiscard]] const box& whole() const { return part_.whole; }
  [[nodiscard]] const box& own() const { return part_.own; }
  [[nodiscard]] extents split() const { return {parts(0), parts(1), parts(2)}; }

  [[nodiscard]] POLYLBM_OUT_OF_LINE box own_of(int rank) const {
    const cell seat = cell_at(box(split()), rank);
    return {{cuts(0)[seat.x], cuts(1)[seat.y], cuts(2)[seat.z]},
            {cuts(0)[seat.x + 1], cuts(1)[seat.y + 1], cuts(2)[seat.z + 1]}};
  }

  [[nodiscard]] int owner(cell at) const {
    const auto along = [&](int a) {
      return static_cast<int>(std::upper_bound(cuts(a).begin(), cuts(a).end(), at[a]) - cuts(a).begin()) - 1;
    };
    return static_cast<int>(flat_index(box(split()), {along(0), along(1), along(2)}));
  }

  /// The same parts, with this many layers of ghosts along the axes that are split.
  [[nodiscard]] domain with_ghosts(int layers) const { return {ranks_, *cuts_, layers}; }

  /// With 2³ cells merged into one, which goes to the owner of the first. Parts may become empty.
  [[nodiscard]] domain halved() const {
    cut_lists halves = *cuts_;
    for (auto& along : halves) std::ranges::for_each(along, [](int& at) { at = (at + 1) / 2; });
    return {ranks_, halves};
  }

  [[nodiscard]] bool has_empty_part() const {
    return std::ranges::any_of(*cuts_, [](const auto& along) {
      return std::adjacent_find(along.begin(), along.end()) != along.end();
    });
  }

  /// The backend's `reduce` over the cells of all ranks in `region`. Collective.
  template <backend Backend, plain_data T, std::invocable<cell> Term, std::invocable<T, T> Combine = plus>
  [[nodiscard]] T total(Backend backend, const box& region, const T& identity, const Term& term,
                        Combine combine = {}) const {
    return ranks_.combine(reduce(backend, intersection(region, own()), identity, term, combine), combine);
  }

 private:
  using cut_lists = std::array<std::vector<int>, 3>;

  POLYLBM_OUT_OF_LINE static cut_lists whole_sides(extents cells) {
    return {{{0, cells.x}, {0, cells.y}, {0, cells.z}}};
  }

  POLYLBM_OUT_OF_LINE domain(team ranks, cut_lists given, int layers = 1)
      : ranks_(std::move(ranks)), cuts_(std::make_shared<const cut_lists>(std::move(given))) {
    const box all(extents{cuts(0).back(), cuts(1).back(), cuts(2).back()});
    const auto ghosts = [&](int a) { return parts(a) > 1 ? layers : 0; };
    part_ = {all, own_of(ranks_.rank()), {ghosts(0), ghosts(1), ghosts(2)}};
  }

  static cut_lists cut(extents cells, const communicator& among) {
    const std::optional<extents>& asked = split_of(among);
    ranks_of(among).require_same("the split ", asked ? text(*asked) : "left open");
    const extents split = asked ? checked_split(cells, among.size(), *asked) : best_split(cells, among.size());
    cut_lists lists;
    for (int a = 0; a < 3; ++a) {
      for (int k = 0; k <= split[a]; ++k) lists[a].push_back(static_cast<int>(even_cut(cells[a], split[a], k)));
    }
    return lists;
  }

  [[nodiscard]] const std::vector<int>& cuts(int a) const { return (*cuts_)[a]; }
  [[nodiscard]] int parts(int a) const { return static_cast<int>(cuts(a).size()) - 1; }

  team ranks_;
  std::shared_ptr<const cut_lists> cuts_;
  box_part part_;
};

/// Makes a device of its node the current one of each rank, in turn. A rank that is alone keeps its own.
template <backend Backend>
Backend on_own_device(const communicator& among) {
  if (among.size() > 1) ranks_of(among).agree([&] { take_device(Backend{}, among.node_rank()); });
  return {};
}

}  // namespace polylbm::detail
