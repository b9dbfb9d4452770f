#pragma once

// How the CPU takes a block of cells through packs, to collide or to read them, in any storage.

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/physics/fluid/noise.hpp>
#include <polylbm/storage/view.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace polylbm::detail {

/// The CPU works on whole blocks of this many cells, which any pack divides, a run of blocks at a time.
inline constexpr int block_lanes = 16;
inline constexpr int run_lanes = 8 * block_lanes;

/// Copies `count` values, repeats the last up to the end of its block, and returns the copy.
template <plain_data T>
T* padded_copy(const T* from, std::ptrdiff_t stride, int count, T* copy) {
  std::fill_n(copy + ((count - 1) & -block_lanes), block_lanes, from[(count - 1) * stride]);
  copy_strided(from, stride, copy, 1, count);
  return copy;
}

/// Calls `body(lane, cells)` for each pack of a block, or else for each lane in a loop that is left to the
/// compiler's vectoriser.
template <std::floating_point Real, bool Packs, class Body>
POLYLBM_CELL_CODE void for_each_in_block(const cell_line& block, const Body& body) {
  if constexpr (Packs) {
    for_each_pack<Real>(block, body);
  } else {
    for_each_lane(block_lanes, [&](int lane) { body(lane, block.in_lane(lane)); });
  }
}

/// The random numbers of one block of cells.
template <std::floating_point Real, noise_source<Real> Noise>
class block_noise {
 public:
  POLYLBM_CELL_CODE block_noise(const Noise& source, const cell_line& cells, std::uint64_t step) {
    for_each_lane(block_lanes, [&](int lane) {
      source(cells.in_lane(lane), step, [&](int k, Real number) { numbers_[k][lane] = number; });
    });
  }

  template <real_or_pack Number>
  [[nodiscard]] POLYLBM_CELL_CODE Number at(int lane, int k) const {
    return load_lanes<Number>(numbers_[k] + lane);
  }

 private:
  Real numbers_[Noise::count + 1][block_lanes];
};

/// Philox runs on packs of its own width, whatever the collision runs on.
template <std::floating_point Real, int Count>
class block_noise<Real, drawn_noise<Real, Count>> {
  using noise = drawn_noise<Real, Count>;

 public:
  POLYLBM_CELL_CODE block_noise(const noise& source, const cell_line& cells, std::uint64_t step) {
    for_each_pack<std::uint32_t>(cells.with_length(block_lanes), [&](int lane, const auto& some) {
      unrolled<noise::calls>([&](int call) {
        const auto words = source.block(some, step, call);
        unrolled<4>([&](int j) { words[j].store(words_[4 * call + j] + lane); });
      });
    });
  }

  template <real_or_pack Number>
  [[nodiscard]] POLYLBM_CELL_CODE Number at(int lane, int k) const {
    return unit_noise<Number>(load_lanes<lanes_like<Number, std::uint32_t>>(words_[k / 2] + lane), k);
  }

 private:
  alignas(cache_line) std::uint32_t words_[4 * noise::calls + 1][block_lanes];
};

/// Calls `collide(lane, cells, draw)` over a block, where `draw(k)` is the cells' random number for mode k.
template <stencil S, precision P, kernel_value Collision, noise_source<compute_t<P>> Noise, class Collide>
POLYLBM_CELL_CODE void collide_block(const cell_line& block, const Noise& source, std::uint64_t step,
                                     const Collide& collide) {
  using Real = compute_t<P>;
  constexpr bool packs = takes_packs<Collision> && ships_with_packs<P>;
  const block_noise<Real, Noise> noise(source, block, step);
  for_each_in_block<Real, packs>(block, [&]<cell_or_pack Cells>(int lane, const Cells& at) {
    using number = each_of<Cells, Real>;
    constexpr bool fits = collision_for<Collision, S, number>;
    static_assert(fits, "polylbm: the collision takes packs, so its Real must be a polylbm::real_or_pack");
    if constexpr (fits) collide(lane, at, [&](int k) { return noise.template at<number>(lane, k); });
  });
}

/// For each value of a cell's contents, where it lies for the first of some cells. The others' follow it.
template <population_view View>
using value_pointers = vec<storage_t<typename View::precision_type>*, contents_of<View, double>::size>;

/// Calls `body(cells, contents)` for each pack. The values must fill whole blocks.
template <std::floating_point Real, population_view View, std::copy_constructible Body>
POLYLBM_LONG_KERNEL void read_run(const value_pointers<View>& shared_values, const cell_line line,
                                  const Body& shared_body) {
  align_stack();
  // No store can alias local copies, so they stay in registers.
  const value_pointers<View> values = shared_values;
  const Body body = shared_body;
  for_each_pack<Real>(line, [&]<class Cells>(int k, const Cells& cells) {
    using number = each_of<Cells, Real>;
    fetch_ahead<1>(values, k);
    body(cells, generate<contents_of<View, number>>(
                    [&](int i) { return decode<typename View::precision_type, number>(values[i][k]); }));
  });
}

/// Each storage has a `read_packs` for a line of its view.
template <std::floating_point Real, population_view View, std::invocable<cell, contents_of<View, Real>> Body>
void read_cells(cpu /*backend*/, const View& view, const Body& body) {
  line_batches(view.cells()).for_each([&](const cell_line& line) { read_packs<Real>(view, line, body); });
}

}  // namespace polylbm::detail
