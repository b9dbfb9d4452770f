#pragma once

// How the CPU sweeps moments in place. A row's new moments are written one sheet after its old ones were read.
// The rims are copied first, so the tiles do not wait for each other, and no result depends on where they end.

#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/storage/blocks.hpp>
#include <polylbm/storage/moments/cell_update.hpp>
#include <polylbm/storage/moments/delay_lines.hpp>
#include <polylbm/storage/moments/row_kernels.hpp>
#include <polylbm/storage/moments/row_tiles.hpp>

#include <omp.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace polylbm::detail {

template <stencil S, precision P>
class row_sweep {
  using Real = compute_t<P>;
  using Stored = storage_t<P>;
  using job = row_job<S, P>;

 public:
  static constexpr bool in_place = true;

  /// A collision's kernel behind one indirect call for each row.
  struct kernel {
    template <erases_ghosts Collision, noise_source<Real> Noise>
    kernel(const Collision& collision, const Noise& noise)
        : collide([=](const job& row, const row_forces<Real>& forces, const conditions<Real>& shared) {
            collide_row(row, forces, shared, collision, noise);
          }) {}

    std::function<void(const job&, const row_forces<Real>&, const conditions<Real>&)> collide;
  };

  row_sweep(cpu backend, const box_part& part) : backend_(backend), part_(part) { prepare(); }

  /// Follows the number of threads.
  void prepare() {
    const int threads = omp_get_max_threads();
    if (threads == threads_) return;
    threads_ = 0;
    tiles_ = {part_, threads, sheet_bytes / static_cast<int>(directions<S> * sizeof(Real))};
    rims_ = {backend_, tiles_.count() * rim_room()};
    lines_ = zeros(tiles_.workers() * delay_lines<S, Real>::room(tiles_));
    no_force_ = zeros(std::max(tiles_.length(), block_lanes));
    threads_ = threads;
  }

  void run(const kernel& collision, const moment_step<S, P>& step) const {
    for_each_tile([&](int /*worker*/, int tile) { copy_rim(step.before, tile); });
    for_each_tile([&](int worker, int tile) { sweep_tile(collision, step, worker, tile); });
  }

 private:
  /// What the delay lines may take of a core's caches. The rims of smaller tiles cost more than the misses.
  static constexpr int sheet_bytes = 3 << 19;

  /// A row that is shorter than a block passes through these.
  struct short_row {
    alignas(cache_line) Stored stored[moment_count<S>][block_lanes];
    alignas(cache_line) Real force[3][block_lanes];
  };

  [[nodiscard]] buffer<Real, cpu> zeros(std::size_t count) const {
    buffer<Real, cpu> made(backend_, count);
    std::fill_n(made.data(), count, Real{0});
    return made;
  }

  [[nodiscard]] std::size_t rim_room() const {
    return tiles_.copied_rows() * moment_count<S> * tiles_.length();
  }

  void for_each_tile(function_ref<void(int, int)> visit) const {
    share_among_threads(tiles_.workers(), cells_worth_threads, [&](std::int64_t index) {
      const auto worker = static_cast<int>(index);
      for (int tile = worker; tile < tiles_.count(); tile += tiles_.workers()) visit(worker, tile);
    });
  }

  void copy_rim(const moment_view<S, P>& grid, int number) const {
    const box tile = tiles_[number];
    Stored* copy = rims_.data() + number * rim_room();
    tiles_.for_each_row(tile, [&](cell place, const cell_line& row) {
      if (!tiles_.needs_copy(tile, place, row)) return;
      for (int k = 0; k < moment_count<S>; ++k)
        copy = std::copy_n(&grid.planes(row.first, k), row.length, copy);
    });
  }

  POLYLBM_COMPILED_ONCE void sweep_tile(const kernel& collision, const moment_step<S, P>& step, int worker,
                                        int number) const {
    const box tile = tiles_[number];
    const moment_view<S, P>& grid = step.before;
    conditions<Real> shared = step.shared;
    shared.step = step.clock.step();
    delay_lines<S, Real> lines(lines_.data() + worker * (lines_.size() / tiles_.workers()), tiles_, tile);
    Stored* copy = rims_.data() + number * rim_room();

    tiles_.for_each_row(tile, [&](cell place, const cell_line& row) {
      job sending{row, grid.pointers_at(row.first), lines.inlets()};
      if (tiles_.needs_copy(tile, place, row)) {
        for (int k = 0; k < moment_count<S>; ++k, copy += row.length) sending.stored[k] = copy;
      }
      send(collision, sending, forces_on(row, step), shared);
      if (tile.contains(place))
        hold(grid.held, sending, [&](int slot, int i) -> auto& { return grid.held.sent(slot, i); });

      const cell behind = place - tiles_.reach();
      const auto arriving = lines.advance();
      if (!tile.contains(behind)) return;
      const job receiving{{behind, row.step, row.length}, grid.pointers_at(behind), arriving};
      receive(receiving, shared.step);
      hold(grid.held, receiving, [&](int slot, int i) -> auto& { return grid.held.received(slot, i); });
    });
  }

  [[nodiscard]] row_forces<Real> forces_on(const cell_line& row, const moment_step<S, P>& step) const {
    return {step.body_force, generate<vec<Real*>>([&](int a) {
              return step.own_force.data ? &step.own_force(row.first, a) : no_force_.data();
            })};
  }

  static void send(const kernel& collision, job& row, row_forces<Real> forces, const conditions<Real>& shared) {
    short_row spare;
    if (const int length = row.cells.length; length < block_lanes) {
      for (int k = 0; k < moment_count<S>; ++k)
        row.stored[k] = padded_copy(row.stored[k], 1, length, spare.stored[k]);
      for (int a = 0; a < 3; ++a) forces.own[a] = padded_copy(forces.own[a], 1, length, spare.force[a]);
    }
    collision.collide(row, forces, shared);
  }

  static void receive(const job& row, std::uint64_t step) {
    if (row.cells.length >= block_lanes) return sum_row(row, step);
    short_row spare;
    job padded = row;
    for (int k = 0; k < moment_count<S>; ++k) padded.stored[k] = spare.stored[k];
    sum_row(padded, step);
    for (int k = 0; k < moment_count<S>; ++k) std::copy_n(spare.stored[k], row.cells.length, row.stored[k]);
  }

  template <std::invocable<int, int> Target>
  static void hold(const held_index& held, const job& row, const Target& target) {
    held.for_each_in(row.cells, [&](int k, int slot) {
      for_each_direction<S>([&](int i) { target(slot, i) = row.populations[i][k]; });
    });
  }

  cpu backend_;
  box_part part_;
  int threads_ = 0;
  row_tiles tiles_;
  buffer<Stored, cpu> rims_;
  buffer<Real, cpu> lines_;
  buffer<Real, cpu> no_force_;
};

}  // namespace polylbm::detail
