#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/ek/transport/sweep.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

// How the CPU takes cells through `transport`. A tile holds copies of the nine lines around a stretch of one,
// and marches sideways. In it the line has wrapped and a plane that is absent is zero, so the body is compiled
// once and has no branch.

namespace polylbm::detail {

/// The axes of a tile. They are x, y and z, unless the box is thin.
struct tile_axes {
  int along;
  int ahead;
  int across;

  static constexpr tile_axes of(extents size) {
    const int along = line_axis(size);
    const int first = along == 0 ? 1 : 0;
    const int second = 3 - along - first;
    return size[first] < 8 && size[first] < size[second] ? tile_axes{along, second, first}
                                                         : tile_axes{along, first, second};
  }

  [[nodiscard]] constexpr cell step(int by_along, int by_ahead, int by_across) const {
    return replaced(replaced(replaced({}, along, by_along), ahead, by_ahead), across, by_across);
  }
};

template <any_transport Sweep>
struct transport_tile {
  using Real = typename Sweep::real_type;
  static constexpr int block = cache_line / sizeof(Real);
  static constexpr int lanes = 4 * block;  ///< the tile then takes half of a 32 KiB cache
  static constexpr int pitch = lanes + block;
  static constexpr int layer = Sweep::inputs * 3 * pitch;
  static constexpr int word_pitch = lanes + 16;

  /// Where a line starts in its layer. Lanes −1 and `lanes` lie in the gaps between the lines.
  static constexpr int row(int input, int across) { return block + (input * 3 + across + 1) * pitch; }

  /// Where the first word of a cube stands. Each row starts with the cube before the line.
  static constexpr int word_row(int behind, int beside) { return (2 * behind + beside) * 4 * word_pitch; }

  tile_axes axes;
  int ring[3]{0, layer, 2 * layer};  ///< where the layers behind, at and ahead of the line start
  alignas(cache_line) Real values[3 * layer + block]{};
  alignas(cache_line) std::uint32_t words[Sweep::noisy ? word_row(2, 0) : 1]{};
  alignas(cache_line) Real change[Sweep::count][lanes]{};
  alignas(cache_line) Real force[3][lanes]{};
};

/// Drops the tile's hindmost layer, and copies the one through `line` ahead of the others.
template <any_transport Sweep>
POLYLBM_COMPILED_ONCE void gather_layer(transport_tile<Sweep>& tile, const Sweep& sweep, const grid& numbers,
                                        const cell_line& line) {
  const tile_axes axes = tile.axes;
  const int stride = numbers.offset(line.step);
  const neighbourhood start = numbers.around(line.first);
  const neighbourhood end = numbers.around(line.at(line.length - 1));
  std::rotate(tile.ring, tile.ring + 1, tile.ring + 3);
  for (int across = -1; across <= 1; ++across) {
    const int first = start(axes.step(0, 0, across));
    const int before = start(axes.step(-1, 0, across));
    const int after = end(axes.step(1, 0, across));
    const int next = std::min(start(axes.step(0, 1, across)), numbers.size() - tile.lanes);
    for (int input = 0; input < Sweep::inputs; ++input) {
      const auto* const plane = sweep.from[input];
      if (plane == nullptr) continue;
      auto* const row = tile.values + tile.ring[2] + tile.row(input, across);
      if (line.length == tile.lanes && stride == 1) {
        std::memcpy(row, plane + first, tile.lanes * sizeof(*row));
      } else {
        copy_strided(plane + first, stride, row, 1, line.length);
      }
      row[-1] = plane[before];
      row[line.length] = plane[after];
      // The copies come in bursts, which the hardware does not foresee.
      for (int k = 0; k < tile.lanes && next >= 0; k += tile.block) __builtin_prefetch(plane + next + k, 0, 2);
    }
  }
}

template <any_transport Sweep>
POLYLBM_COMPILED_ONCE void draw_tile(transport_tile<Sweep>& tile, const link_noise noise,
                                     const cell_line& line) {
  for (int behind = 0; behind < 2; ++behind) {
    for (int beside = 0; beside < 2; ++beside) {
      std::uint32_t* const row = tile.words + tile.word_row(behind, beside);
      const cell corner = neighbour(noise.periodic, line.first, tile.axes.step(0, -behind, -beside));
      for_each_pack<std::uint32_t>({corner - line.step, line.step, line.length + 1},
                                   [&](int k, const auto& corners) {
                                     const auto words = noise.block(corners);
                                     unrolled<4>([&](int j) { words[j].store(row + j * tile.word_pitch + k); });
                                   });
      if (noise.periodic.contains(corner - line.step)) continue;
      const random_words wrapped_block = noise.block(corner, -line.step);
      for (int j = 0; j < 4; ++j) row[j * tile.word_pitch] = wrapped_block[j];
    }
  }
}

/// A scheme that does not take packs is left to the compiler's vectoriser.
template <any_transport Sweep>
POLYLBM_LONG_KERNEL void balance_tile(transport_tile<Sweep>& tile, const Sweep& shared, const cell_line& line) {
  align_stack();
  const Sweep sweep = shared;  // no store can alias a local copy, so it stays in registers
  const tile_axes axes = tile.axes;
  const auto numbered = [](cell step) { return 13 + 9 * step.x + 3 * step.y + step.z; };
  int value_at[27];
  int word_at[27];
  unrolled<27>([&](int k) {
    const cell turned{k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1};
    const int place = numbered(axes.step(turned.x, turned.y, turned.z));
    value_at[place] = tile.ring[turned.y + 1] + turned.z * tile.pitch + turned.x;
    if constexpr (Sweep::noisy) word_at[place] = tile.word_row(-turned.y, -turned.z) + 1 + turned.x;
  });

  const auto balance = [&]<cell_or_pack Cells>(int lane, const Cells& /*at*/) {
    using number = each_of<Cells, typename Sweep::real_type>;
    const auto result = sweep.template balance<number>(
        [&](int input, cell step) {
          return load_lanes<number>(tile.values + tile.row(input, 0) + value_at[numbered(step)] + lane);
        },
        [&](cell corner, int j) {
          return load_lanes<each_of<Cells, std::uint32_t>>(tile.words + word_at[numbered(corner)] +
                                                           j * tile.word_pitch + lane);
        });
    unrolled<Sweep::count>([&](int s) { store_lanes(tile.change[s] + lane, result.change[s]); });
    unrolled<3>([&](int a) { store_lanes(tile.force[a] + lane, result.force[a]); });
  };
  if constexpr (Sweep::takes_packs) {
    for_each_pack<typename Sweep::real_type>(line, balance);
  } else {
    for_each_lane((line.length + tile.block - 1) & -tile.block, [&](int lane) { balance(lane, cell{}); });
  }
}

template <any_transport Sweep>
POLYLBM_COMPILED_ONCE void scatter_tile(transport_tile<Sweep>& tile, const Sweep& sweep, const grid& numbers,
                                        const cell_line& line) {
  const int start = numbers.index(line.first);
  const int stride = numbers.offset(line.step);
  for (int s = 0; s < Sweep::count; ++s) {
    const auto target = sweep.to[s];
    const auto* const before = tile.values + tile.ring[1] + tile.row(density_input + s, 0);
    for_each_strided(start, stride, line.length, [&](int lane, int index) {
      target.store(index, before[lane], target.owed(index) + tile.change[s][lane]);
    });
  }
  for (int a = 0; a < 3; ++a) {
    if (auto* const force = sweep.force[a])
      for_each_strided(start, stride, line.length,
                       [&](int lane, int index) { force[index] += tile.force[a][lane]; });
  }
}

/// Sweeps `count` lines, from the first one ahead.
template <any_transport Sweep>
void march_tile(const grid& numbers, const Sweep& sweep, tile_axes axes, const cell_line& first, int count) {
  transport_tile<Sweep> tile{axes};
  for (int done = 0; done < first.length; done += tile.lanes) {
    cell_line line = first.part(done, tile.lanes);
    const auto gather = [&](int ahead) {
      const cell start = neighbour(numbers.stored(), line.first, axes.step(0, ahead, 0));
      gather_layer(tile, sweep, numbers, {start, line.step, line.length});
    };
    gather(-1);
    gather(0);
    for (int k = 0; k < count; ++k, ++line.first[axes.ahead]) {
      gather(1);
      if constexpr (Sweep::noisy) draw_tile(tile, sweep.noise, line);
      balance_tile(tile, sweep, line);
      scatter_tile(tile, sweep, numbers, line);
    }
  }
}

/// A thread for each strip of lines.
template <any_transport Sweep>
void launch_transport(cpu /*backend*/, const grid& numbers, const Sweep& sweep) {
  constexpr int lines = 32;
  const box& all = numbers.cells();
  const extents size = all.size();
  const tile_axes axes = tile_axes::of(size);
  const int strips = (size[axes.ahead] + lines - 1) / lines;
  const std::int64_t count = std::int64_t{strips} * size[axes.across];
  share_among_threads(count, all.volume() / count, [&](std::int64_t index) {
    const int skipped = static_cast<int>(index % strips) * lines;
    const cell first = all.lower + axes.step(0, skipped, static_cast<int>(index / strips));
    march_tile(numbers, sweep, axes, cell_line::along(axes.along, first, size[axes.along]),
               std::min(lines, size[axes.ahead] - skipped));
  });
}

}  // namespace polylbm::detail
