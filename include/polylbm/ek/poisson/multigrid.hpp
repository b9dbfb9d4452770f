#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/grid.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/ek/poisson/network.hpp>
#include <polylbm/field/planar_array.hpp>

#include <cstddef>
#include <vector>

// A V-cycle that merges 2³ cells into one, down to a single cell. Merging cells and their conductances needs no
// special case for odd sides, electrodes or jumps in ε. The cycle only preconditions, so it runs in float.

namespace polylbm::detail {

POLYLBM_HOST_DEVICE inline cell merged_cell(cell fine) { return {fine.x / 2, fine.y / 2, fine.z / 2}; }

template <std::invocable<cell> Visit>
POLYLBM_HOST_DEVICE void for_each_part(const grid& fine, cell merged, Visit visit) {
  unrolled<8>([&](int k) {
    const cell part = merged + merged + cell{k % 2, k / 2 % 2, k / 4};
    if (fine.cells().contains(part)) visit(part);
  });
}

/// The conductances across a merged face add up, and the way through it is twice as long.
struct merge_network {
  grid fine_grid;
  network<float> fine;
  grid coarse_grid;
  network<float> coarse;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    vec<float> forward{};
    float to_ground = 0;
    for_each_part(fine_grid, at, [&](cell part) {
      to_ground += fine.to_ground[fine_grid.index(part)];
      unrolled<3>([&](int a) {
        if (merged_cell(neighbour(fine_grid.cells(), part, replaced({}, a, 1))) != at)
          forward[a] += fine.forward[a][fine_grid.index(part)];
      });
    });
    unrolled<3>([&](int a) { coarse.forward[a][coarse_grid.index(at)] = forward[a] / 2; });
    coarse.to_ground[coarse_grid.index(at)] = to_ground / 2;
  }
};

/// One weighted Jacobi step, from `guess` or from zero.
template <bool FromZero>
struct jacobi_step {
  network<float> links;
  const float* source;
  const float* guess;
  float* improved;
  float weight;

  POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    const float diagonal = links.diagonal(around);
    const float missing = source[around.here] - (FromZero ? 0 : links.outflow(guess, around));
    improved[around.here] =
        keep_if(diagonal > 0, (FromZero ? 0 : guess[around.here]) + weight * missing / diagonal);
  }
};

struct store_residual {
  network<float> links;
  const float* source;
  const float* guess;
  float* residual;

  POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    residual[around.here] = source[around.here] - links.outflow(guess, around);
  }
};

struct merge_residual {
  grid fine_grid;
  const float* fine;
  grid coarse_grid;
  float* coarse;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    float sum = 0;
    for_each_part(fine_grid, at, [&](cell part) { sum += fine[fine_grid.index(part)]; });
    coarse[coarse_grid.index(at)] = sum;
  }
};

struct add_correction {
  grid fine_grid;
  float* fine;
  grid coarse_grid;
  const float* coarse;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    fine[fine_grid.index(at)] += coarse[coarse_grid.index(merged_cell(at))];
  }
};

template <backend Backend>
class multigrid {
 public:
  multigrid(Backend backend, extents cells) : backend_(backend) {
    for (;; cells = {(cells.x + 1) / 2, (cells.y + 1) / 2, (cells.z + 1) / 2}) {
      const box all(cells);
      levels_.push_back({grid(backend, all), {backend, all}, {backend, all}});
      if (all.volume() == 1) break;
    }
  }

  /// The caller fills this, and then calls `coarsen`.
  [[nodiscard]] network<float> finest() const { return levels_[0].links(); }

  void coarsen() {
    for (std::size_t k = 1; k < levels_.size(); ++k) {
      const level& fine = levels_[k - 1];
      for_each_cell(backend_, levels_[k].numbers.cells(),
                    merge_network{fine.numbers, fine.links(), levels_[k].numbers, levels_[k].links()});
    }
  }

  [[nodiscard]] float* source() const { return levels_[0].source(); }
  [[nodiscard]] const float* answer() const { return levels_[0].answer(); }

  /// From `source` to `answer`. The map is symmetric and positive, as conjugate gradients need.
  void cycle(std::size_t depth = 0) const {
    const level& here = levels_[depth];
    const auto sweep = [&](const auto& body) { sweep_grid(backend_, here.numbers, body); };
    const auto from_scratch = [&](float weight) {
      return jacobi_step<false>{here.links(), here.source(), here.scratch(), here.answer(), weight};
    };
    if (depth + 1 == levels_.size())
      return sweep(jacobi_step<true>{here.links(), here.source(), nullptr, here.answer(), 1});

    const level& below = levels_[depth + 1];
    sweep(jacobi_step<true>{here.links(), here.source(), nullptr, here.scratch(), weights[0]});
    sweep(from_scratch(weights[1]));
    sweep(store_residual{here.links(), here.source(), here.answer(), here.scratch()});
    for_each_cell(backend_, below.numbers.cells(),
                  merge_residual{here.numbers, here.scratch(), below.numbers, below.source()});
    cycle(depth + 1);
    for_each_cell(backend_, here.numbers.cells(),
                  add_correction{here.numbers, here.answer(), below.numbers, below.answer()});
    sweep(jacobi_step<false>{here.links(), here.source(), here.answer(), here.scratch(), weights[1]});
    sweep(from_scratch(weights[0]));
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (const level& each : levels_) total += each.conductances.bytes() + each.vectors.bytes();
    return total;
  }

 private:
  /// Chebyshev's pair for the eigenvalues from 1/3 to 2, which are those that the next level cannot see.
  static constexpr float weights[2] = {0.5695F, 1.7319F};

  struct level {
    grid numbers;
    planar_array<float, 4, Backend> conductances;
    planar_array<float, 3, Backend> vectors;

    [[nodiscard]] network<float> links() const { return network<float>(conductances); }
    [[nodiscard]] float* source() const { return vectors.plane(0); }
    [[nodiscard]] float* answer() const { return vectors.plane(1); }
    [[nodiscard]] float* scratch() const { return vectors.plane(2); }
  };

  Backend backend_;
  std::vector<level> levels_;
};

}  // namespace polylbm::detail
