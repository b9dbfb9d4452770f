#pragma once

// Passes deal in single populations, which a storage of moments does not keep. So for the cells that they
// claim, the sweep also writes down what each has sent and received. The passes work on that, and these cells'
// moments are then summed again.

#include <polylbm/backend/algorithms.hpp>
#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/stencil/stencil.hpp>
#include <polylbm/storage/step.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace polylbm::detail {

/// Which of 64 consecutive cells are held, and the slot of the first that is.
struct alignas(16) held_word {
  atomic_word bits;
  int first_slot;
};

inline constexpr int not_held = -1;

/// Numbers the held cells in the order of memory.
struct held_index {
  held_word* words = nullptr;  ///< null while no cell is held
  box cells{};

  [[nodiscard]] POLYLBM_HOST_DEVICE held_word& word_of(cell at) const { return words[place_of(at) / 64]; }
  [[nodiscard]] POLYLBM_HOST_DEVICE atomic_word bit_of(cell at) const {
    return atomic_word{1} << place_of(at) % 64;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int slot_of(cell at) const {
    const held_word word = word_of(at);
    return (word.bits & bit_of(at)) == 0 ? not_held
                                         : word.first_slot + count_bits(word.bits & (bit_of(at) - 1));
  }

  /// Calls `visit(k, slot)` for each held cell of a line that is consecutive in memory.
  template <std::invocable<int, int> Visit>
  void for_each_in(const cell_line& line, const Visit& visit) const {
    if (words == nullptr) return;
    const auto first = static_cast<std::int64_t>(place_of(line.first));
    for (std::int64_t w = first / 64; 64 * w < first + line.length; ++w) {
      int slot = words[w].first_slot;
      for (atomic_word left = words[w].bits; left != 0; left &= left - 1, ++slot) {
        const std::int64_t k = 64 * w + std::countr_zero(left) - first;
        if (k >= 0 && k < line.length) visit(static_cast<int>(k), slot);
      }
    }
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE std::uint64_t place_of(cell at) const { return memory_index(cells, at); }
};

/// The held cells' populations, with one plane for each direction.
template <stencil S, std::floating_point Real>
struct held_view : held_index {
  Real* values = nullptr;
  std::ptrdiff_t plane = 0;

  [[nodiscard]] POLYLBM_HOST_DEVICE Real& sent(std::int64_t slot, int i) const {
    return values[i * plane + slot];
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE Real& received(std::int64_t slot, int i) const {
    return sent(slot, directions<S> + i);
  }
};

struct mark_held {
  held_index index;
  const link* links;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    atomic_set_bits(index.word_of(at).bits, index.bit_of(at));
  }
  POLYLBM_HOST_DEVICE void operator()(std::int64_t k) const { (*this)(links[k].from); }
};

struct held_cell {
  cell at{};
  bool is_held = false;

  POLYLBM_HOST_DEVICE explicit operator bool() const { return is_held; }
};

struct find_held {
  held_index index;

  POLYLBM_HOST_DEVICE held_cell operator()(cell at) const {
    return {at, (index.word_of(at).bits & index.bit_of(at)) != 0};
  }
};

struct number_held {
  held_index index;
  const held_cell* list;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t slot) const {
    held_word& word = index.word_of(list[slot].at);
    if ((word.bits & (index.bit_of(list[slot].at) - 1)) == 0) word.first_slot = static_cast<int>(slot);
  }
};

/// A default one holds no cell.
template <stencil S, std::floating_point Real, backend Backend>
class held_cells {
 public:
  held_cells() = default;

  held_cells(Backend backend, const box& own, const claimed_cells& claimed) : own_(own) {
    const auto is_mine = [&](const box& region) { return !intersection(region, own).empty(); };
    if (std::ranges::none_of(claimed.links, &link_view::room) && std::ranges::none_of(claimed.boxes, is_mine))
      return;

    const std::int64_t words = (own.volume() + 63) / 64;
    words_ = {backend, static_cast<std::size_t>(words)};
    queue_fill(backend, words_.data(), words, {});
    for (const box& region : claimed.boxes)
      for_each_cell(backend, intersection(region, own), mark_held{index(), nullptr});
    for (const link_view& list : claimed.links)
      for_each_index(backend, list.room, mark_held{index(), list.links});

    list_ = select_cells(backend, own, find_held{index()});
    if (constexpr int most = std::numeric_limits<int>::max(); count() > most)
      fail<std::length_error>(count(), " cells lie at walls or faces; a rank that stores moments can have ",
                              most);
    for_each_index(backend, count(), number_held{index(), list_.data()});
    values_ = {backend, static_cast<std::size_t>(2 * directions<S> * plane())};
  }

  [[nodiscard]] std::int64_t count() const { return static_cast<std::int64_t>(list_.size()); }
  [[nodiscard]] const held_cell* list() const { return list_.data(); }
  [[nodiscard]] held_view<S, Real> view() const { return {index(), values_.data(), plane()}; }

 private:
  [[nodiscard]] held_index index() const { return {words_.data(), own_}; }

  /// An odd number of warps, which keeps the planes out of each other's cache sets.
  [[nodiscard]] std::ptrdiff_t plane() const { return ((count() + 31) / 32 | 1) * 32; }

  box own_;
  buffer<held_word, Backend> words_;
  buffer<held_cell, Backend> list_;
  buffer<Real, Backend> values_;
};

}  // namespace polylbm::detail
