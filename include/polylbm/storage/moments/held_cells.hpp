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
#include <utility>

namespace polylbm::detail {

inline constexpr int not_held = -1;

/// Which of 32 consecutive cells are held, and the slot of the first that is.
struct alignas(8) held_word {
  unsigned bits;
  int first_slot;

  static constexpr int cells = 32;

  [[nodiscard]] POLYLBM_HOST_DEVICE int slot_of(unsigned bit) const {
    const held_word word = *this;
    return (word.bits & bit) == 0 ? not_held : word.first_slot + count_bits(word.bits & (bit - 1));
  }
};

/// Numbers the held cells. Those that are held for good come first, in the order of memory, so that their slots
/// stay as they are.
struct held_index {
  held_word* words = nullptr;   ///< null while no cell is held
  held_word* moving = nullptr;  ///< null while none is held for single steps
  box cells{};

  [[nodiscard]] POLYLBM_HOST_DEVICE held_word& word_of(cell at) const {
    return words[place_of(at) / held_word::cells];
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE unsigned bit_of(cell at) const {
    return 1U << place_of(at) % held_word::cells;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int slot_of(cell at) const { return slot_of(word_of(at), place_of(at)); }

  /// From the word that holds this place in memory, which a sweep can fetch beforehand.
  template <std::unsigned_integral Place>
  [[nodiscard]] POLYLBM_HOST_DEVICE int slot_of(const held_word& word, Place place) const {
    const unsigned bit = 1U << place % held_word::cells;
    const int slot = word.slot_of(bit);
    return slot != not_held || moving == nullptr ? slot : moving[place / held_word::cells].slot_of(bit);
  }

  POLYLBM_HOST_DEVICE void claim_moving(cell at) const {
    if ((word_of(at).bits & bit_of(at)) == 0)
      atomic_set_bits(moving[place_of(at) / held_word::cells].bits, bit_of(at));
  }

  /// Calls `visit(k, slot)` for each held cell of a line that is consecutive in memory.
  template <std::invocable<int, int> Visit>
  void for_each_in(const cell_line& line, const Visit& visit) const {
    const auto first = static_cast<std::int64_t>(place_of(line.first));
    for (const held_word* const set : {words, moving}) {
      for (std::int64_t w = first / held_word::cells;
           set != nullptr && held_word::cells * w < first + line.length; ++w) {
        int slot = set[w].first_slot;
        for (unsigned left = set[w].bits; left != 0; left &= left - 1, ++slot) {
          const std::int64_t k = held_word::cells * w + std::countr_zero(left) - first;
          if (k >= 0 && k < line.length) visit(static_cast<int>(k), slot);
        }
      }
    }
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE std::uint64_t place_of(cell at) const { return memory_index(cells, at); }
};

/// The held cells' populations. A warp's worth of slots lie side by side for each direction, so that a cell's
/// values are at fixed distances from its first.
template <stencil S, std::floating_point Real>
struct held_view : held_index {
  static constexpr int group = 32;

  Real* values = nullptr;

  static std::size_t room_for(std::int64_t slots) {
    return (slots + group - 1) / group * group * 2 * directions<S>;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real& sent(std::uint32_t slot, int i) const {
    return (values + std::size_t{slot / group} * (2 * directions<S> * group) + slot % group)[i * group];
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE Real& received(std::uint32_t slot, int i) const {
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

/// Gives each word's moving cells the next free slots. Their order changes from run to run, and no result with
/// it. The list has a word's slots beyond `last`, which all words share that come too late.
struct number_moving {
  held_index index;
  held_cell* list;
  atomic_word* next;
  atomic_word last;
  fault_record faults;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t w) const {
    held_word& word = index.moving[w];
    if (word.bits == 0) return;
    const atomic_word first = atomic_add(*next, count_bits(word.bits));
    word.first_slot = static_cast<int>(first < last ? first : last);
    if (first > last) return faults.report(fault::crowding);
    int slot = word.first_slot;
    for (unsigned left = word.bits; left != 0; left &= left - 1)
      list[slot++] = {cell_in_memory(index.cells, held_word::cells * w + lowest_bit(left)), true};
  }
};

struct copy_held {
  const held_cell* from;
  held_cell* to;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t slot) const { to[slot] = from[slot]; }
};

/// A default one holds no cell.
template <stencil S, std::floating_point Real, backend Backend>
class held_cells {
 public:
  held_cells() = default;

  held_cells(Backend backend, const box& own, const claimed_cells& claimed) : backend_(backend), own_(own) {
    const auto is_mine = [&](const box& region) { return !intersection(region, own).empty(); };
    if (claimed.moving == 0 && std::ranges::none_of(claimed.links, &link_view::room) &&
        std::ranges::none_of(claimed.boxes, is_mine))
      return;

    const std::int64_t words = (own.volume() + held_word::cells - 1) / held_word::cells;
    words_ = {backend, static_cast<std::size_t>(words)};
    queue_fill(backend, words_.data(), words, {});
    for (const box& region : claimed.boxes)
      for_each_cell(backend, intersection(region, own), mark_held{index(), nullptr});
    for (const link_view& list : claimed.links)
      for_each_index(backend, list.room, mark_held{index(), list.links});

    list_ = select_cells(backend, own, find_held{index()});
    lasting_ = room();
    const std::int64_t all =
        claimed.moving == 0 ? lasting_ : std::min(lasting_ + claimed.moving, own.volume()) + held_word::cells;
    if (constexpr int most = std::numeric_limits<int>::max(); all > most)
      fail<std::length_error>(all, " cells lie at walls or faces; a rank that stores moments can have ", most);
    for_each_index(backend, lasting_, number_held{index(), list_.data()});
    if (all > lasting_) {
      const auto shorter = std::exchange(list_, {backend, static_cast<std::size_t>(all)});
      for_each_index(backend, lasting_, copy_held{shorter.data(), list_.data()});
      moving_ = {backend, words_.size()};
      next_ = {backend, 1};
      forget_moving();
    }
    values_ = {backend, held_view<S, Real>::room_for(room())};
  }

  void renew_moving(function_ref<void()> claim, fault_record faults) {
    forget_moving();
    claim();
    for_each_index(backend_, static_cast<std::int64_t>(moving_.size()),
                   number_moving{index(), list_.data(), next_.data(),
                                 static_cast<atomic_word>(room() - held_word::cells), faults});
  }

  [[nodiscard]] std::int64_t room() const { return static_cast<std::int64_t>(list_.size()); }
  [[nodiscard]] const held_cell* list() const { return list_.data(); }
  [[nodiscard]] held_view<S, Real> view() const { return {index(), values_.data()}; }

 private:
  [[nodiscard]] held_index index() const { return {words_.data(), moving_.data(), own_}; }

  void forget_moving() const {
    queue_fill(backend_, moving_.data(), moving_.size(), {});
    queue_fill(backend_, list_.data() + lasting_, room() - lasting_, {});
    queue_fill(backend_, next_.data(), 1, lasting_);
  }

  Backend backend_{};
  box own_;
  std::int64_t lasting_ = 0;
  buffer<held_word, Backend> words_;
  buffer<held_word, Backend> moving_;
  buffer<atomic_word, Backend> next_;
  buffer<held_cell, Backend> list_;
  buffer<Real, Backend> values_;
};

}  // namespace polylbm::detail
