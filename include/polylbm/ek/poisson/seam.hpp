#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/ek/poisson/network.hpp>
#include <polylbm/grid/shear_window.hpp>

#include <array>

// A network's sweeps take the box to be periodic. Under shear a pass over the two rows at the plane then puts
// the shifted neighbours in the place of the periodic ones. All links across the plane conduct alike.

namespace polylbm::detail {

template <native_real Real>
struct mend_seam {
  window_view<Real> potential;
  grid numbers;
  network<Real> links;
  Real* target;
  Real factor;
  bool over_diagonal;

  POLYLBM_HOST_DEVICE void operator()(cell in_rows) const {
    const int normal = potential.plane.normal;
    const cell at = potential.in_box(in_rows);
    const cell step = replaced({}, normal, at[normal] == 0 ? -1 : 1);
    const neighbourhood around = numbers.around(at);
    const double change = potential.blended(at, step) - potential.values(in_rows + step);
    const Real inflow = links.conductance(around, normal, step) * static_cast<Real>(change);
    target[around.here] += factor * (over_diagonal ? inflow / links.diagonal(around) : inflow);
  }
};

/// A default one belongs to a box that is not sheared.
template <native_real Real, backend Backend>
class shear_seam {
 public:
  shear_seam() = default;
  shear_seam(Backend backend, const domain& parts, const sheared_box& shear)
      : backend_(backend), window_(backend, parts, shear, 1) {}

  /// Adds `factor` times the inflow that a periodic sweep has missed. Collective.
  void mend(const grid& numbers, const network<Real>& links, Real* potential, Real* target, Real factor,
            bool over_diagonal = false) {
    if (!window_.view()) return;
    window_.fetch(std::array{potential});
    for_each_cell(backend_, window_.own(),
                  mend_seam<Real>{window_.view(), numbers, links, target, factor, over_diagonal});
  }

 private:
  Backend backend_{};
  shear_window<Real, Backend> window_;
};

}  // namespace polylbm::detail
