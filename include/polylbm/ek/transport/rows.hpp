#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/backend/cpu/random_row.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/ek/transport/sweep.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

// How the CPU takes cells through `transport` in SIMD lanes. A tile holds copies of the nine rows around a
// stretch of x, and marches along y. In it every neighbour lies at a constant offset, x has wrapped, and a
// plane that is absent is zero, so the body is compiled once and has no branch.

namespace polylbm::detail {

template <any_transport Sweep>
struct transport_tile {
  using Real = typename Sweep::real_type;
  static constexpr int block = cache_line / sizeof(Real);
  static constexpr int lanes = 4 * block;  ///< the tile then takes half of a 32 KiB cache
  static constexpr int pitch = lanes + block;
  static constexpr int layer = Sweep::inputs * 3 * pitch;

  /// Where a row starts in its layer. Lanes −1 and `lanes` lie in the gaps between the rows.
  static constexpr int row(int input, int z) { return block + (input * 3 + z + 1) * pitch; }

  alignas(cache_line) Real values[3 * layer + block];
  alignas(cache_line) std::uint32_t words[2][2][4][lanes + 8];  ///< of the cubes from x − 1 on
  alignas(cache_line) Real change[Sweep::count][lanes];
  alignas(cache_line) Real force[3][lanes];
  cell ring{0, layer, 2 * layer};  ///< where the layers at y − 1, y and y + 1 start
};

/// Drops the tile's lowest layer, and copies the one at `first` above the others.
template <any_transport Sweep>
POLYLBM_COMPILED_ONCE void gather_layer(transport_tile<Sweep>& tile, const Sweep& sweep, const grid& numbers,
                                        cell first, int cells) {
  const neighbourhood start = numbers.around(first);
  const neighbourhood end = numbers.around(first + cell{cells - 1, 0, 0});
  tile.ring = {tile.ring.y, tile.ring.z, tile.ring.x};
  for (int input = 0; input < Sweep::inputs; ++input) {
    const auto* const plane = sweep.from[input];
    for (int z = -1; z <= 1 && plane != nullptr; ++z) {
      auto* const row = tile.values + tile.ring.z + tile.row(input, z);
      if (cells == tile.lanes) {
        std::memcpy(row, plane + start({0, 0, z}), tile.lanes * sizeof(*row));
      } else {
        std::copy_n(plane + start({0, 0, z}), cells, row);
      }
      row[-1] = plane[start({-1, 0, z})];
      row[cells] = plane[end({1, 0, z})];
      // The copies come in bursts, which the hardware does not foresee.
      const int next = std::min(start({0, 1, z}), numbers.size() - tile.lanes);
      if (next >= 0) unrolled<4>([&](int line) { __builtin_prefetch(plane + next + line * tile.block, 0, 2); });
    }
  }
}

template <any_transport Sweep>
POLYLBM_COMPILED_ONCE void draw_tile(transport_tile<Sweep>& tile, const link_noise& noise, cell first,
                                     int lanes) {
  for (int y = 0; y < 2; ++y) {
    for (int z = 0; z < 2; ++z) {
      const cell corner = neighbour(noise.periodic, first, {0, -y, -z}) - cell{1, 0, 0};
      random_row(noise.counter(corner), noise.key, lanes + 8, tile.words[y][z]);
      if (first.x > noise.periodic.lower.x) continue;
      const random_words wrapped_block = noise.block(first, {-1, -y, -z});
      for (int j = 0; j < 4; ++j) tile.words[y][z][j][0] = wrapped_block[j];
    }
  }
}

template <any_transport Sweep>
POLYLBM_COMPILED_ONCE void balance_tile(transport_tile<Sweep>& tile, const Sweep& shared, int blocks) {
  const Sweep sweep = shared;  // no store can alias a local copy, so it stays in registers
  const cell ring = tile.ring;
  for_each_lane(blocks * tile.block, [&](int lane) {
    const auto result = sweep.balance(
        [&](int input, cell step) {
          return tile.values[ring[step.y + 1] + tile.row(input, step.z) + lane + step.x];
        },
        [&](cell corner, int j) { return tile.words[-corner.y][-corner.z][j][lane + 1 + corner.x]; });
    unrolled<Sweep::count>([&](int s) { tile.change[s][lane] = result.change[s]; });
    unrolled<3>([&](int a) { tile.force[a][lane] = result.force[a]; });
  });
}

template <any_transport Sweep>
POLYLBM_COMPILED_ONCE void scatter_tile(transport_tile<Sweep>& tile, const Sweep& sweep, int start, int cells) {
  for (int s = 0; s < Sweep::count; ++s) {
    const auto target = sweep.to[s];
    const auto* const before = tile.values + tile.ring.y + tile.row(density_input + s, 0);
    for_each_lane(cells, [&](int lane) {
      target.store(start + lane, before[lane], target.owed(start + lane) + tile.change[s][lane]);
    });
  }
  for (int a = 0; a < 3; ++a) {
    if (auto* const force = sweep.force[a])
      for_each_lane(cells, [&](int lane) { force[start + lane] += tile.force[a][lane]; });
  }
}

/// The strip is one cell deep.
template <any_transport Sweep>
void march_tile(const grid& numbers, const Sweep& sweep, const box& strip) {
  transport_tile<Sweep> tile;
  std::ranges::fill(tile.values, 0);
  for (int x = strip.lower.x; x < strip.upper.x; x += tile.lanes) {
    const int cells = std::min(tile.lanes, strip.upper.x - x);
    const int blocks = (cells + tile.block - 1) / tile.block;
    cell first = replaced(strip.lower, 0, x);
    const auto gather = [&](int y) {
      gather_layer(tile, sweep, numbers, neighbour(numbers.stored(), first, {0, y, 0}), cells);
    };
    gather(-1);
    gather(0);
    for (; first.y < strip.upper.y; ++first.y) {
      gather(1);
      if constexpr (Sweep::noisy) draw_tile(tile, sweep.noise, first, blocks * tile.block);
      balance_tile(tile, sweep, blocks);
      scatter_tile(tile, sweep, numbers.index(first), cells);
    }
  }
}

/// A thread for each strip of rows, and a SIMD lane for each cell.
template <any_transport Sweep>
void launch_transport(cpu /*backend*/, const grid& numbers, const Sweep& sweep) {
  constexpr int rows = 32;
  const box& all = numbers.cells();
  const int strips = (all.size().y + rows - 1) / rows;
  const std::int64_t count = std::int64_t{strips} * all.size().z;
  share_among_threads(count, all.volume() / count, [&](std::int64_t index) {
    const cell lower =
        all.lower + cell{0, static_cast<int>(index % strips) * rows, static_cast<int>(index / strips)};
    march_tile(numbers, sweep, {lower, {all.upper.x, std::min(lower.y + rows, all.upper.y), lower.z + 1}});
  });
}

}  // namespace polylbm::detail
