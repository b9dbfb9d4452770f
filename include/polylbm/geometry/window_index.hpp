#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/grid/route.hpp>

#include <cstdint>
#include <set>
#include <utility>

namespace polylbm::detail {

/// Finds the solids near a window in a time that does not grow with their number. It cuts the stored box into
/// bins, and lists in each the solids whose windows reach into it.
template <on_demand = void>
class window_index {
 public:
  explicit window_index(const box& stored) : stored_(stored) {}

  void insert(std::uint64_t id, const box& window) {
    for_each_bin(window, [&](std::int64_t bin) { entries_.emplace(bin, id); });
  }

  void erase(std::uint64_t id, const box& window) {
    for_each_bin(window, [&](std::int64_t bin) { entries_.erase({bin, id}); });
  }

  /// The solids that share a bin with the window, in the order of their ids.
  [[nodiscard]] std::set<std::uint64_t> near(const box& window) const {
    std::set<std::uint64_t> found;
    for_each_bin(window, [&](std::int64_t bin) {
      for (auto entry = entries_.lower_bound({bin, 0}); entry != entries_.end() && entry->first == bin; ++entry)
        found.insert(entry->second);
    });
    return found;
  }

 private:
  static constexpr int bin_side = 8;

  /// The window may lie in any periodic image.
  void for_each_bin(const box& window, function_ref<void(std::int64_t)> visit) const {
    const auto bins_of = [&](const box& cells) {
      box bins;
      for (int a = 0; a < 3; ++a) {
        bins.lower[a] = (cells.lower[a] - stored_.lower[a]) / bin_side;
        bins.upper[a] = (cells.upper[a] - stored_.lower[a] + bin_side - 1) / bin_side;
      }
      return bins;
    };
    for_each_overlap(stored_.size(), stored_, claim{{}, window}, [&](const box& cells, const box& /*image*/) {
      in_flat_order(bins_of(cells), [&](cell bin) { visit(flat_index(bins_of(stored_), bin)); });
    });
  }

  box stored_;
  std::set<std::pair<std::int64_t, std::uint64_t>> entries_;  ///< bins, each with a solid
};

}  // namespace polylbm::detail
