#pragma once

#include <polylbm/backend/gpu/launch.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/select.hpp>

#include <algorithm>
#include <cstdint>

// A sweep whose cells each read all 27 neighbours in several planes. A block marches a tile along z and keeps
// three layers of it in shared memory, where a neighbour lies at a constant offset.

namespace polylbm::detail {

/// On an H100, 32 × 4 cells and four blocks to a multiprocessor were the fastest for two species in both
/// precisions. More blocks leave too few registers for double.
inline constexpr int tile_x = 32;
inline constexpr int tile_y = 4;
inline constexpr int resident_tiles = 4;
inline constexpr int tile_threads = tile_x * tile_y;

template <native_real Real, int Planes, plain_data Body>
__global__ void __launch_bounds__(tile_threads, resident_tiles)
    tile_kernel(const __grid_constant__ grid numbers, const __grid_constant__ box cells,
                const __grid_constant__ vec<const Real*, Planes> planes, extents tiles, int depth,
                const __grid_constant__ Body body) {
  constexpr int row = tile_x + 2;
  constexpr int area = row * (tile_y + 2);
  constexpr int rounds = (area + tile_threads - 1) / tile_threads;
  __shared__ Real layers[3][Planes][area];

  const box& stored = numbers.stored();
  const int thread = static_cast<int>(threadIdx.x);
  const int block = static_cast<int>(blockIdx.x);
  const cell corner = cells.lower + cell{block % tiles.x * tile_x, block / tiles.x % tiles.y * tile_y,
                                         block / tiles.x / tiles.y * depth};
  const auto foot_of = [&](int round) {
    const int slot = thread + round * tile_threads;
    return cell{corner.x + slot % row - 1, corner.y + slot / row - 1, corner.z};
  };
  const auto column = generate<vec<int, rounds>>(
      [&](int round) { return numbers.index(wrapped(stored, replaced(foot_of(round), 2, stored.lower.z))); });
  const auto is_hidden = generate<vec<bool, rounds>>([&](int round) { return body.hides(foot_of(round)); });

  vec<Real, Planes> fetched[rounds];
  const auto for_each_slot = [&](auto visit) {
    unrolled<rounds>([&](int round) {
      if (const int slot = thread + round * tile_threads; slot < area)
        unrolled<Planes>([&](int plane) { visit(round, plane, slot); });
    });
  };
  const auto fetch = [&](int z, int step) {
    const int layer = numbers.index(neighbour(stored, replaced(stored.lower, 2, z), {0, 0, step}));
    const bool hides_layer = body.hides(replaced(corner, 2, z + step));
    for_each_slot([&](int round, int plane, int /*slot*/) {
      fetched[round][plane] = plane >= Body::first_hidden && (hides_layer || is_hidden[round]) ? vacant<Real>
                              : planes[plane] ? planes[plane][layer + column[round]]
                                              : 0;
    });
  };
  const auto put = [&](int layer) {
    for_each_slot([&](int round, int plane, int slot) { layers[layer][plane][slot] = fetched[round][plane]; });
  };

  fetch(corner.z, -1);
  put(0);
  fetch(corner.z, 0);
  put(1);
  fetch(corner.z, 1);
  const int own = (thread / tile_x + 1) * row + thread % tile_x + 1;
  const int end = min(corner.z + depth, cells.upper.z);
  cell at = corner + cell{thread % tile_x, thread / tile_x, 0};
#pragma unroll 1
  for (cell ring{0, 1, 2}; at.z < end; ++at.z, ring = {ring.y, ring.z, ring.x}) {
    put(ring.z);
    __syncthreads();
    if (at.z + 1 < end) fetch(at.z + 1, 1);  // it arrives during the arithmetic
    if (cells.contains(at)) {
      body(at,
           [&](int plane, cell step) { return layers[ring[step.z + 1]][plane][own + step.y * row + step.x]; });
    }
    __syncthreads();
  }
}

/// Calls `body(cell, read)` for the cells, where `read(plane, step)` is a neighbour's value. A null plane is
/// zero. The planes from `Body::first_hidden` on are `vacant` in the sheets of cells that `body.hides`.
template <native_real Real, int Planes, plain_data Body>
void sweep_tiles(gpu backend, const grid& numbers, const box& cells, const vec<const Real*, Planes>& planes,
                 const Body& body) {
  constexpr std::int64_t enough_blocks = 8192;
  const extents size = cells.size();
  extents tiles{(size.x + tile_x - 1) / tile_x, (size.y + tile_y - 1) / tile_y, size.z};
  const auto depth = static_cast<int>(std::clamp<std::int64_t>(box(tiles).volume() / enough_blocks, 1, 32));
  tiles.z = (size.z + depth - 1) / depth;
  launch<tile_threads>(backend, tile_kernel<Real, Planes, Body>, static_cast<unsigned>(box(tiles).volume()),
                       numbers, cells, planes, tiles, depth, body);
}

}  // namespace polylbm::detail
