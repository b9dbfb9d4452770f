#pragma once

// The CPU's two kernels for a row of moments. Only the first depends on the collision.

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/storage/blocks.hpp>
#include <polylbm/storage/moments/cell_update.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// Where each of a row's values starts. Each has room for at least a block.
template <stencil S, precision P>
struct row_job {
  cell_line cells;
  vec<storage_t<P>*, moment_count<S>> stored;
  vec<compute_t<P>*, directions<S>> populations;
};

template <std::floating_point Real>
struct row_forces {
  vec<Real> everywhere;
  vec<Real*> own;
};

/// The last block of a row overlaps the one before, rather than the next row.
inline int start_of_block(const cell_line& row, int cells_done) {
  return std::min(cells_done, std::max(row.length - block_lanes, 0));
}

/// From a row's moments to what it sends.
template <stencil S, precision P, erases_ghosts Collision, noise_source<compute_t<P>> Noise>
POLYLBM_LONG_KERNEL void collide_row(const row_job<S, P>& shared_job,
                                     const row_forces<compute_t<P>>& shared_forces,
                                     const conditions<compute_t<P>> shared, const Collision collision,
                                     const Noise noise) {
  align_stack();
  // No store can alias local copies, so they stay in registers.
  const row_job<S, P> job = shared_job;
  const row_forces<compute_t<P>> forces = shared_forces;
  for (int done = 0; done < job.cells.length; done += block_lanes) {
    const int start = start_of_block(job.cells, done);
    fetch_ahead<block_lanes>(job.stored, start);
    collide_block<S, P, Collision>(
        job.cells.part(start, block_lanes), noise, shared.step,
        [&]<cell_or_pack Cells>(int lane, const Cells& at, const auto& draw) POLYLBM_CELL_CODE {
          using number = each_of<Cells, compute_t<P>>;
          const int k = start + lane;
          const auto force = generate<vec<number>>(
              [&](int a) { return forces.everywhere[a] + load_lanes<number>(forces.own[a] + k); });
          const distribution<S, number> f = sent_by<S, P>(at, collision, shared, force, draw,
                                                          [&](int m) -> auto& { return job.stored[m][k]; });
          for_each_direction<S>([&](int i) { store_lanes(job.populations[i] + k, f[i]); });
        });
  }
}

/// From what a row receives to its moments.
template <stencil S, precision P>
POLYLBM_LONG_KERNEL void sum_row(const row_job<S, P>& shared_job, std::uint64_t step) {
  align_stack();
  const row_job<S, P> job = shared_job;
  for (int done = 0; done < job.cells.length; done += block_lanes) {
    const int start = start_of_block(job.cells, done);
    for_each_in_block<compute_t<P>, ships_with_packs<P>>(
        job.cells.part(start, block_lanes),
        [&]<cell_or_pack Cells>(int lane, const Cells& at) POLYLBM_CELL_CODE {
          using number = each_of<Cells, compute_t<P>>;
          const int k = start + lane;
          const auto f = generate<distribution<S, number>>(
              [&](int i) { return load_lanes<number>(job.populations[i] + k); });
          put_moments<P>(moments_of(f), at, step, [&](int m) -> auto& { return job.stored[m][k]; });
        });
  }
}

}  // namespace polylbm::detail
