#pragma once

#include <optional>
#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/fft/filter.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/ek/poisson/policy.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/ek/poisson/split_filter.hpp>

#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

namespace polylbm::detail {

/// 1/(ε Σ_a (2 − 2 cos k_a)), and 0 for the uniform wave.
template <native_real Real>
struct inverse_laplacian {
  vec<const Real*> curvature;
  Real scale;

  POLYLBM_HOST_DEVICE Real operator()(cell wave) const {
    const Real sum = curvature[0][wave.x] + (curvature[1][wave.y] + curvature[2][wave.z]);
    return keep_if(sum > 0, scale / sum);
  }
};

template <native_real Real, backend Backend>
class spectral_solver {
 public:
  spectral_solver(Backend backend, const domain& parts) : volume_(static_cast<double>(parts.whole().volume())) {
    const extents cells = parts.whole().size();
    if (parts.is_split()) {
      split_.emplace(backend, parts);
    } else {
      whole_.emplace(backend, cells);
    }
    for (int a = 0; a < 3; ++a) {
      std::vector<Real> values(cells[a]);
      for (int m = 0; m < cells[a]; ++m)  // 4 sin²(k/2) keeps the digits that 2 − 2 cos k loses in long waves
        values[m] = static_cast<Real>(4 * std::pow(std::sin(std::numbers::pi * m / cells[a]), 2));
      curvature_[a] = buffer<Real, Backend>(backend, values);
    }
  }

  void solve(const poisson_problem<Real>& problem) {
    const inverse_laplacian<Real> gain{{curvature_[0].data(), curvature_[1].data(), curvature_[2].data()},
                                       static_cast<Real>(1 / (problem.permittivity * volume_))};
    if (whole_) return whole_->apply(problem.charge.data(), problem.potential.data(), gain);
    split_->apply(planes_of(problem.charge), planes_of(problem.potential), gain);
  }

  [[nodiscard]] std::size_t bytes() const { return whole_ ? whole_->bytes() : split_->bytes(); }

 private:
  double volume_;
  std::optional<fourier_filter<Real, Backend>> whole_;
  std::optional<split_filter<Real, Backend>> split_;
  buffer<Real, Backend> curvature_[3];
};

}  // namespace polylbm::detail
