#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/fourier_filter.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/ek/poisson/policy.hpp>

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
  spectral_solver(Backend backend, extents cells) : filter_(backend, cells) {
    for (int a = 0; a < 3; ++a) {
      std::vector<Real> values(cells[a]);
      for (int m = 0; m < cells[a]; ++m)  // 4 sin²(k/2) keeps the digits that 2 − 2 cos k loses in long waves
        values[m] = static_cast<Real>(4 * std::pow(std::sin(std::numbers::pi * m / cells[a]), 2));
      curvature_[a] = buffer<Real, Backend>(backend, values);
    }
  }

  void solve(const poisson_problem<Real>& problem) {
    const double scale = 1 / (problem.permittivity * static_cast<double>(problem.charge.cells().volume()));
    filter_.apply(problem.charge.data(), problem.potential.data(),
                  inverse_laplacian<Real>{{curvature_[0].data(), curvature_[1].data(), curvature_[2].data()},
                                          static_cast<Real>(scale)});
  }

  [[nodiscard]] std::size_t bytes() const { return filter_.bytes(); }

 private:
  fourier_filter<Real, Backend> filter_;
  buffer<Real, Backend> curvature_[3];
};

}  // namespace polylbm::detail
