#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/ek/transport/sweep.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

// How the CPU takes cells through `transport`. A tile holds copies of the lines around a stretch of one,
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
  static constexpr int reach = Sweep::reach;
  static constexpr int side = 2 * reach + 1;
  static constexpr int layer = Sweep::inputs * side * pitch;
  static constexpr int word_pitch = lanes + 16;

  /// Where a line starts in its layer. The lanes beyond its ends lie in the gaps between the lines.
  static constexpr int row(int input, int across) { return block + (input * side + across + reach) * pitch; }

  /// Where the first word of a cube stands. Each row starts with the cube before the line.
  static constexpr int word_row(int behind, int beside) { return (2 * behind + beside) * 4 * word_pitch; }

  /// How far each step from −`reach` on leads, along each of x, y and z.
  using distances = vec<vec<int, side>>;

  static constexpr int distance(const distances& of_axes, cell step) {
    return of_axes[0][step.x + reach] + of_axes[1][step.y + reach] + of_axes[2][step.z + reach];
  }

  explicit transport_tile(tile_axes given) : axes(given) {
    for (int k = 0; k < side; ++k) {
      to_value[axes.along][k] = k - reach;
      to_value[axes.ahead][k] = k * layer;
      to_value[axes.across][k] = (k - reach) * pitch;
    }
    to_word[axes.along][reach] = 1;
    to_word[axes.ahead][reach - 1] = word_row(1, 0);
    to_word[axes.across][reach - 1] = word_row(0, 1);
  }

  /// Where the layers behind, at and ahead of the line start.
  vec<int, side>& ring() { return to_value[axes.ahead]; }

  tile_axes axes;
  distances to_value{};
  distances to_word{};
  alignas(cache_line) Real values[side * layer + block]{};
  alignas(cache_line) std::uint32_t words[Sweep::species_count == 1 ? word_row(2, 0) : 1]{};
  alignas(cache_line) Real change[Sweep::species_count][lanes]{};
  alignas(cache_line) Real force[Sweep::forces][lanes]{};
};

/// Drops the tile's hindmost layer, and copies the one through `line` ahead of the others. The line has not
/// been wrapped.
template <any_transport Sweep>
POLYLBM_COMPILED_ONCE void gather_layer(transport_tile<Sweep>& tile, const Sweep& sweep, const grid& numbers,
                                        const cell_line& line) {
  using Real = typename Sweep::real_type;
  constexpr int reach = Sweep::reach;
  const tile_axes axes = tile.axes;
  const box& stored = numbers.stored();
  const auto part_of_index = [&](int a, int coordinate) {
    const int length = stored.size()[a];
    int local = coordinate - stored.lower[a];
    while (local < 0) local += length;
    while (local >= length) local -= length;
    return numbers.offset(replaced({}, a, local));
  };
  const int stride = numbers.offset(line.step);
  const auto lane_of_end = [&](int k) { return k < reach ? k - reach : line.length + k - reach; };
  const int start = part_of_index(axes.along, line.first[axes.along]);
  const auto ends = generate<vec<int, 2 * reach>>(
      [&](int k) { return part_of_index(axes.along, line.first[axes.along] + lane_of_end(k)); });
  const int layer = part_of_index(axes.ahead, line.first[axes.ahead]);
  const int to_next = part_of_index(axes.ahead, line.first[axes.ahead] + 1) - layer;

  auto& ring = tile.ring();
  ring = generate<vec<int, 2 * reach + 1>>([&](int k) { return ring[(k + 1) % tile.side]; });
  for (int across = -reach; across <= reach; ++across) {
    const int base = layer + part_of_index(axes.across, line.first[axes.across] + across);
    const int next = std::min(base + start + to_next, numbers.size() - tile.lanes);
    for (int input = std::abs(across) > 1 ? density_input : 0; input < Sweep::inputs; ++input) {
      const Real* const plane = sweep.from[input];
      if (plane == nullptr) continue;
      Real* const row = tile.values + ring[2 * reach] + tile.row(input, across);
      if (line.length == tile.lanes && stride == 1) {
        std::memcpy(row, plane + base + start, tile.lanes * sizeof(Real));
      } else {
        copy_strided(plane + base + start, stride, row, 1, line.length);
      }
      unrolled<2 * reach>([&](int k) { row[lane_of_end(k)] = plane[base + ends[k]]; });
      // The copies come in bursts, which the hardware does not foresee.
      for (int k = 0; k < tile.lanes && next >= 0; k += tile.block) __builtin_prefetch(plane + next + k, 0, 2);
      if (!sweep.faces.any() || input < density_input) continue;
      const cell first = line.first + axes.step(0, 0, across);
      if (sweep.faces.is_beyond(first)) std::fill_n(row, line.length, vacant<Real>);
      unrolled<2 * reach>([&](int k) {
        if (sweep.faces.is_beyond(first + axes.step(lane_of_end(k), 0, 0))) row[lane_of_end(k)] = vacant<Real>;
      });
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
POLYLBM_COMPILED_ONCE void balance_tile(transport_tile<Sweep>& tile, const Sweep& shared,
                                        const cell_line& line) {
  align_stack();
  // No store can alias local copies, so they stay in registers.
  const Sweep sweep = shared;
  const auto to_value = tile.to_value;
  const auto to_word = tile.to_word;
  const auto balance = [&]<cell_or_pack Cells>(int lane, const Cells& /*at*/) {
    using number = each_of<Cells, typename Sweep::real_type>;
    const auto result = sweep.template balance<number>(
        [&](int input, cell step) {
          return load_lanes<number>(tile.values + tile.row(input, 0) + tile.distance(to_value, step) + lane);
        },
        [&](cell corner, int j) {
          return load_lanes<each_of<Cells, std::uint32_t>>(tile.words + tile.distance(to_word, corner) +
                                                           j * tile.word_pitch + lane);
        });
    unrolled<Sweep::species_count>([&](int s) { store_lanes(tile.change[s] + lane, result.change[s]); });
    unrolled<Sweep::forces>([&](int a) { store_lanes(tile.force[a] + lane, result.force[a]); });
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
  for (int s = 0; s < Sweep::species_count; ++s) {
    const auto target = sweep.to[s];
    const auto* const before = tile.values + tile.ring()[Sweep::reach] + tile.row(density_input + s, 0);
    for_each_strided(start, stride, line.length, [&](int lane, int index) {
      target.store(index, before[lane], target.owed(index) + tile.change[s][lane]);
    });
  }
  for (int a = 0; a < Sweep::forces; ++a) {
    auto* const force = sweep.force.planes[a];
    if (force == nullptr) continue;
    if (sweep.force.are_empty) {
      copy_strided(tile.force[a], 1, force + start, stride, line.length);
    } else {
      for_each_strided(start, stride, line.length,
                       [&](int lane, int index) { force[index] += tile.force[a][lane]; });
    }
  }
}

/// Sweeps `count` lines, from the first one ahead.
template <any_transport Sweep>
void march_tile(const grid& numbers, const Sweep& sweep, tile_axes axes, const cell_line& first, int count) {
  transport_tile<Sweep> tile(axes);
  for (int done = 0; done < first.length; done += tile.lanes) {
    cell_line line = first.part(done, tile.lanes);
    const auto gather = [&](int ahead) {
      gather_layer(tile, sweep, numbers, {line.first + axes.step(0, ahead, 0), line.step, line.length});
    };
    for (int ahead = -Sweep::reach; ahead < Sweep::reach; ++ahead) gather(ahead);
    for (int k = 0; k < count; ++k, ++line.first[axes.ahead]) {
      gather(Sweep::reach);
      if constexpr (Sweep::species_count == 1) {
        if (sweep.is_noisy()) draw_tile(tile, sweep.present_noise(), line);
      }
      balance_tile(tile, sweep, line);
      scatter_tile(tile, sweep, numbers, line);
    }
  }
}

/// A thread for each strip of lines.
template <any_transport Sweep>
void launch_transport(cpu /*backend*/, const grid& numbers, const box& all, const Sweep& sweep) {
  constexpr int lines = 32;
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
