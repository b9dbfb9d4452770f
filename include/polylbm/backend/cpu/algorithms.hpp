#pragma once

#include <polylbm/backend/algorithms.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

namespace polylbm::detail {

/// Calls `visit(part, first, length)` for the rows of each part of a selection, in their order.
POLYLBM_OUT_OF_LINE inline void for_each_selected_row(const box& region,
                                                      function_ref<void(int, cell, int)> visit) {
  const std::int64_t volume = region.volume();
  share_among_threads(selection_parts, volume / selection_parts, [&](std::int64_t index) {
    const auto part = static_cast<int>(index);
    const std::int64_t end = even_cut(volume, selection_parts, part + 1);
    for (std::int64_t next = even_cut(volume, selection_parts, part); next < end;) {
      const cell first = cell_in_memory(region, next);
      const auto length = static_cast<int>(std::min<std::int64_t>(region.upper.x - first.x, end - next));
      visit(part, first, length);
      next += length;
    }
  });
}

template <selector Make>
void count_selected(cpu /*backend*/, const box& region, const Make& make, selection_counts* counts) {
  *counts = {};
  for_each_selected_row(region, [&](int part, cell at, int length) {
    int found = 0;
    for (const int end = at.x + length; at.x < end; ++at.x) found += make(at) ? 1 : 0;
    counts->of_part[part] += found;
  });
  counts->total = std::accumulate(counts->of_part, counts->of_part + selection_parts, std::int64_t{0});
}

/// Values that do not fit are left out.
template <selector Make>
void write_selected(cpu /*backend*/, const box& region, const Make& make, const selection_counts* counts,
                    std::span<selected_by<Make>> list) {
  std::size_t next[selection_parts];
  std::exclusive_scan(counts->of_part, counts->of_part + selection_parts, next, std::size_t{0});
  for_each_selected_row(region, [&](int part, cell at, int length) {
    std::size_t place = next[part];
    for (const int end = at.x + length; at.x < end && place < list.size(); ++at.x) {
      if (const auto value = make(at)) list[place++] = value;
    }
    next[part] = place;
  });
}

/// A counting sort.
POLYLBM_OUT_OF_LINE inline void sort_by_key(cpu backend, const sort_job& job, buffer<std::byte, cpu>& scratch) {
  scratch.make_room(backend, job.key_limit * sizeof(std::int64_t));
  auto* const next = static_cast<std::int64_t*>(static_cast<void*>(scratch.data()));
  std::fill_n(next, job.key_limit, 0);
  for (std::int64_t k = 0; k < job.size; ++k) ++next[job.keys[k]];
  std::exclusive_scan(next, next + job.key_limit, next, std::int64_t{0});
  for (std::int64_t k = 0; k < job.size; ++k) {
    const std::int64_t place = next[job.keys[k]]++;
    job.sorted_keys[place] = job.keys[k];
    job.sorted_values[place] = job.values[k];
  }
}

template <std::invocable<std::int64_t> Term, plain_data T>
void sum_pieces(cpu /*backend*/, const segments& list, const Term& term, T* sums) {
  const std::int64_t pieces = list.count * list.parts();
  share_among_threads(pieces, (list.starts[list.count] - list.starts[0]) / pieces, [&](std::int64_t k) {
    const auto [first, end] = list.piece(k).elements;
    T sum{};
    for (std::int64_t index = first; index < end; ++index) sum = sum + term(index);
    sums[k] = sum;
  });
}

}  // namespace polylbm::detail
