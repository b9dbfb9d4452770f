#pragma once

// Values that belong to single links, in lists that are sorted by a key. It is the same on any number of ranks.

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/field/state/fields.hpp>
#include <polylbm/grid/team.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace polylbm::detail {

/// Names the link from a cell of the box to one of its 26 neighbours. Without a step it names the cell.
enum class link_key : std::uint64_t {};

POLYLBM_HOST_DEVICE constexpr box all_steps() { return {{-1, -1, -1}, {2, 2, 2}}; }

POLYLBM_HOST_DEVICE inline link_key key_of_link(const box& whole, cell from, cell step = {}) {
  return static_cast<link_key>(27 * memory_index(whole, from) + memory_index(all_steps(), step));
}

inline cell start_of(link_key key, const box& whole) {
  return cell_in_memory(whole, static_cast<std::int64_t>(key) / 27);
}
inline cell step_of(link_key key) { return cell_in_memory(all_steps(), static_cast<std::int64_t>(key) % 27); }

template <int Size>
struct keyed {
  link_key key;
  vec<double, Size> values;
};

/// The place of a key in a sorted list, or the list's length if it is not there.
template <int Size>
POLYLBM_HOST_DEVICE std::int64_t place_of(link_key key, const keyed<Size>* list, std::int64_t length) {
  std::int64_t low = 0;
  for (std::int64_t high = length; low < high;) {
    const std::int64_t middle = (low + high) / 2;
    list[middle].key < key ? low = middle + 1 : high = middle;
  }
  return low < length && list[low].key == key ? low : length;
}

/// Stores the entries of all ranks as one list. Collective.
template <int Size>
void put_keyed(state_writer& out, const std::string& group, const team& ranks,
               const std::vector<keyed<Size>>& own) {
  std::vector<keyed<Size>> all = ranks.gather_lists(own);
  std::ranges::sort(all, {}, &keyed<Size>::key);
  std::vector<std::uint64_t> keys;
  std::vector<double> values;
  for (const keyed<Size>& each : all) {
    keys.push_back(static_cast<std::uint64_t>(each.key));
    append(values, each.values);
  }
  out.put(group + "/key", keys);
  out.put(group + "/value", values, Size);
}

/// The entries of this rank's cells. A list that the state lacks is empty. Collective.
template <int Size>
std::vector<keyed<Size>> read_keyed(const state_reader& in, const std::string& group, const box_part& part) {
  if (!in.has(group + "/key")) return {};
  const std::uint64_t rows = in.rows(group + "/key");
  const auto keys = in.numbers<std::uint64_t>(group + "/key", {rows});
  const auto values =
      in.numbers<double>(group + "/value", Size == 1 ? array_shape{rows} : array_shape{rows, Size});
  if (std::ranges::adjacent_find(keys, std::greater_equal{}) != keys.end() ||
      (rows > 0 && keys.back() / 27 >= static_cast<std::uint64_t>(part.whole.volume())))
    in.refuse("the keys of '", group, "' do not rise, or leave the box");
  std::vector<keyed<Size>> own;
  for (std::size_t row = 0; row < rows; ++row) {
    if (const link_key key{keys[row]}; part.own.contains(start_of(key, part.whole)))
      own.push_back({key, row_of<Size>(values, row)});
  }
  return own;
}

}  // namespace polylbm::detail
