#pragma once

// What the backends' algorithms on lists share.

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu/loops.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/plain_data.hpp>

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

namespace polylbm::detail {

/// A selection cuts its box into at most this many stretches, whose counts give each its place in the list.
inline constexpr int selection_parts = 1024;

/// What a selection keeps in the backend's memory between counting and writing.
struct selection_counts {
  std::int64_t total;
  std::int64_t of_part[selection_parts];
};

/// Makes the value of a cell, which converts to false if the cell has none.
template <class Make>
concept selector = std::constructible_from<bool, std::invoke_result_t<Make, cell>>;

template <selector Make>
using selected_by = std::invoke_result_t<Make, cell>;

/// Where part k starts when a length is shared as evenly as can be.
POLYLBM_HOST_DEVICE constexpr std::int64_t even_cut(std::int64_t length, int parts, int k) {
  return length / parts * k + length % parts * k / parts;
}

using sort_key = std::uint32_t;

/// Lists of one length. The keys lie below `key_limit`.
struct sort_job {
  const sort_key* keys;
  const std::uint32_t* values;
  sort_key* sorted_keys;
  std::uint32_t* sorted_values;
  std::int64_t size;
  sort_key key_limit;
};

/// Segment k of a list runs from `starts[k]` up to `starts[k + 1]`. Each is summed in `parts` pieces, so that a
/// few long ones still fill the machine.
struct segments {
  const std::uint32_t* starts;
  std::int64_t count;

  [[nodiscard]] POLYLBM_HOST_DEVICE int parts() const {
    constexpr int enough = 256;
    return count < enough ? enough / static_cast<int>(count) : 1;
  }

  /// How many values `sum_segments` needs room for. The sums come first.
  [[nodiscard]] std::int64_t room() const { return count * (1 + parts()); }

  /// The ends of piece `k % parts()` of segment `k / parts()`.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<std::int64_t, 2> piece(std::int64_t k) const {
    const std::int64_t first = starts[k / parts()];
    const std::int64_t length = starts[k / parts() + 1] - first;
    const auto part = static_cast<int>(k % parts());
    return {first + even_cut(length, parts(), part), first + even_cut(length, parts(), part + 1)};
  }
};

template <plain_data T>
struct join_pieces {
  segments list;
  T* sums;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t segment) const {
    const T* const pieces = sums + list.count + segment * list.parts();
    T sum{};
    for (int part = 0; part < list.parts(); ++part) sum = sum + pieces[part];
    sums[segment] = sum;
  }
};

/// Writes Σ term(index) over each segment, in an order that repeats. There must be a segment.
template <backend Backend, std::invocable<std::int64_t> Term, plain_data T>
void sum_segments(Backend backend, const segments& list, const Term& term, T* sums) {
  sum_pieces(backend, list, term, sums + list.count);
  for_each_index(backend, list.count, join_pieces<T>{list, sums});
}

/// The values of the cells that have one, x fastest, in a buffer of their size. It waits for their number.
template <backend Backend, selector Make>
buffer<selected_by<Make>, Backend> select_cells(Backend backend, const box& region, const Make& make) {
  const buffer<selection_counts, Backend> counts(backend, 1);
  count_selected(backend, region, make, counts.data());
  buffer<selected_by<Make>, Backend> found(backend, counts.read().total);
  write_selected(backend, region, make, counts.data(), std::span(found.data(), found.size()));
  return found;
}

}  // namespace polylbm::detail
