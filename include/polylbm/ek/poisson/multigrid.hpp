#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/ek/poisson/network.hpp>
#include <polylbm/ek/poisson/seam.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>
#include <polylbm/grid/ghost_exchange.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// A V-cycle that merges 2³ cells into one, down to a single cell. Merging cells and their conductances needs no
// special case for odd sides, electrodes or jumps in ε. The cycle only preconditions, so it runs in float.
// Small levels are held whole by every rank, so the cycle is the same on any number of ranks.

namespace polylbm::detail {

POLYLBM_HOST_DEVICE inline cell merged_cell(cell fine) { return {fine.x / 2, fine.y / 2, fine.z / 2}; }

template <std::invocable<cell> Visit>
POLYLBM_HOST_DEVICE void for_each_part(const grid& fine, cell merged, Visit visit) {
  unrolled<8>([&](int k) {
    const cell part = merged + merged + cell{k % 2, k / 2 % 2, k / 4};
    if (fine.whole().contains(part)) visit(part);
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
        if (merged_cell(neighbour(fine_grid.whole(), part, replaced({}, a, 1))) != at)
          forward[a] += fine.forward[a][fine_grid.index(part)];
      });
    });
    unrolled<3>([&](int a) { coarse.forward[a][coarse_grid.index(at)] = forward[a] / 2; });
    coarse.to_ground[coarse_grid.index(at)] = to_ground / 2;
  }
};

struct set_conductance {
  grid numbers;
  float* forward;
  float value;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { forward[numbers.index(at)] = value; }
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
  multigrid(Backend backend, const domain& parts) : backend_(backend) {
    levels_.emplace_back(backend, parts);
    for (domain fine = parts; fine.whole().volume() > 1;) {
      const domain coarse = fine.halved();
      const bool shared =
          coarse.is_split() && (coarse.whole().volume() <= small_level || coarse.has_empty_part());
      fine = shared ? domain(coarse.whole().size()) : coarse;
      level& added = levels_.emplace_back(backend, fine);
      added.merged = coarse.own();
      if (!shared) continue;
      added.gather = {backend, coarse.ranks(), traffic::all_to_all};
      added.gather.follow(
          plan_route(coarse.ranks(), coarse.whole().size(), 1, arrays::same, [&](int rank, int) {
            return claim{coarse.own_of(rank), coarse.whole()};
          }));
    }
  }

  /// The caller fills this, and then calls `coarsen`.
  [[nodiscard]] network<float> finest() const { return levels_[0].links(); }

  /// Each level is shifted by the same share of its length. `coarsen` must follow.
  void set_shear(const sheared_box& shear) {
    shear_ = shear;
    const double length = levels_[0].numbers.whole().size()[shear.plane.flow];
    for (level& each : levels_) {
      const extents size = each.numbers.whole().size();
      const int height = size[shear.plane.normal];
      each.seam = {};
      if (shear && height > 1)
        each.seam = {
            backend_, each.parts, {shear.plane, height, shear.offset, size[shear.plane.flow] / length}};
    }
  }

  void coarsen() {
    levels_[0].ghosts.fill(levels_[0].links().planes());
    for (std::size_t k = 1; k < levels_.size(); ++k) {
      const level& fine = levels_[k - 1];
      level& coarse = levels_[k];
      for_each_cell(backend_, coarse.merged,
                    merge_network{fine.numbers, fine.links(), coarse.numbers, coarse.links()});
      if (shear_) level_seam(coarse, k);
      for (float* const plane : coarse.links().planes()) coarse.complete(plane);
      coarse.ghosts.fill(coarse.links().planes());
    }
  }

  [[nodiscard]] float* source() const { return levels_[0].source(); }
  [[nodiscard]] const float* answer() const { return levels_[0].answer(); }

  /// From `source` to `answer`. The map is symmetric and positive, as conjugate gradients need.
  POLYLBM_OUT_OF_LINE void cycle(std::size_t depth = 0) {
    level& here = levels_[depth];
    const auto sweep = [&](const auto& body) { sweep_grid(backend_, here.numbers, body); };
    const auto smooth = [&](float* guess, float* improved, float weight) {
      here.ghosts.fill({guess});
      sweep(jacobi_step<false>{here.links(), here.source(), guess, improved, weight});
      here.seam.mend(here.numbers, here.links(), guess, improved, weight, true);
    };
    if (depth + 1 == levels_.size())
      return sweep(jacobi_step<true>{here.links(), here.source(), nullptr, here.answer(), 1});

    level& below = levels_[depth + 1];
    sweep(jacobi_step<true>{here.links(), here.source(), nullptr, here.scratch(), weights[0]});
    smooth(here.scratch(), here.answer(), weights[1]);
    here.ghosts.fill({here.answer()});
    sweep(store_residual{here.links(), here.source(), here.answer(), here.scratch()});
    here.seam.mend(here.numbers, here.links(), here.answer(), here.scratch(), 1);
    here.ghosts.fill({here.scratch()});
    for_each_cell(backend_, below.merged,
                  merge_residual{here.numbers, here.scratch(), below.numbers, below.source()});
    below.complete(below.source());
    cycle(depth + 1);
    below.ghosts.fill({below.answer()});
    for_each_cell(backend_, here.numbers.cells(),
                  add_correction{here.numbers, here.answer(), below.numbers, below.answer()});
    smooth(here.answer(), here.scratch(), weights[1]);
    smooth(here.scratch(), here.answer(), weights[0]);
  }

 private:
  /// Chebyshev's pair for the eigenvalues from 1/3 to 2, which are those that the next level cannot see.
  static constexpr float weights[2] = {0.5695F, 1.7319F};

  static constexpr std::int64_t small_level = 4096;

  struct level {
    domain parts;
    grid numbers;
    planar_array<float, 4, Backend> conductances;
    planar_array<float, 3, Backend> vectors;
    ghost_exchange<float, Backend> ghosts;
    box merged;                       ///< the cells that this rank makes from the level above
    exchange<float, Backend> gather;  ///< of all ranks' merged cells, on the first level that each holds whole
    shear_seam<float, Backend> seam;

    POLYLBM_OUT_OF_LINE level(Backend backend, domain given)
        : parts(std::move(given)),
          numbers(backend, parts.part()),
          conductances(backend, parts.part()),
          vectors(backend, parts.part()),
          ghosts(backend, parts) {}

    void complete(float* plane) {
      const plane_set<float> values{{plane}, numbers.stored().lower, {1, numbers.row(), numbers.slab()}};
      gather.run(values, values);
    }

    [[nodiscard]] network<float> links() const { return network<float>(conductances); }
    [[nodiscard]] float* source() const { return vectors.plane(0); }
    [[nodiscard]] float* answer() const { return vectors.plane(1); }
    [[nodiscard]] float* scratch() const { return vectors.plane(2); }
  };

  /// An odd side leaves smaller cells at its end, so the links across the plane get their mean.
  void level_seam(const level& coarse, std::size_t depth) const {
    const int normal = shear_.plane.normal;
    const box& whole = coarse.numbers.whole();
    if (whole.size()[normal] == 1) return;
    const box top = sheet_of(whole, normal, whole.upper[normal] - 1);
    const auto merged = static_cast<double>(sheet_of(levels_[0].numbers.whole(), normal, 0).volume()) /
                        static_cast<double>(top.volume());
    for_each_cell(backend_, intersection(top, coarse.merged),
                  set_conductance{coarse.numbers, coarse.links().forward[normal],
                                  static_cast<float>(std::ldexp(merged, -static_cast<int>(depth)))});
  }

  Backend backend_;
  std::vector<level> levels_;
  sheared_box shear_;
};

}  // namespace polylbm::detail
