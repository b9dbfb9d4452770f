#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/fft/filter.hpp>
#include <polylbm/ek/poisson/policy.hpp>
#include <polylbm/ek/poisson/split_filter.hpp>
#include <polylbm/grid/domain.hpp>

#include <optional>
#include <vector>

namespace polylbm::detail {

template <native_real Real, backend Backend>
class spectral_solver {
 public:
  spectral_solver(Backend backend, const domain& parts) : volume_(static_cast<double>(parts.whole().volume())) {
    const extents size = parts.whole().size();
    const int first = parts.is_split() ? 0 : fourier_filter<Real, Backend>::first_axis(size);
    const extents cells{size[first], size[(first + 1) % 3], size[(first + 2) % 3]};
    if (parts.is_split()) {
      split_.emplace(backend, parts);
    } else {
      whole_.emplace(backend, cells);
    }
    for (int a = 0; a < 3; ++a) {
      std::vector<Real> values(cells[a]);
      for (int m = 0; m < cells[a]; ++m) values[m] = static_cast<Real>(curvature_of_wave(m, cells[a]));
      curvature_[a] = buffer<Real, Backend>(backend, values);
    }
  }

  void solve(const poisson_problem<Real>& problem) {
    const inverse_laplacian<Real> gain{{curvature_[0].data(), curvature_[1].data(), curvature_[2].data()},
                                       static_cast<Real>(1 / (problem.permittivity * volume_))};
    if (whole_) return whole_->apply(problem.charge.data(), problem.potential.data(), gain);
    split_->apply(planes_of(problem.charge), planes_of(problem.potential), gain);
  }

 private:
  double volume_;
  std::optional<fourier_filter<Real, Backend>> whole_;
  std::optional<split_filter<Real, Backend>> split_;
  buffer<Real, Backend> curvature_[3];
};

}  // namespace polylbm::detail
