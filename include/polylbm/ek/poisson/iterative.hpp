#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/ek/poisson/conjugate_gradients.hpp>
#include <polylbm/ek/poisson/medium.hpp>
#include <polylbm/ek/poisson/policy.hpp>

#include <optional>
#include <string_view>

namespace polylbm {
namespace detail {

/// Writes the network of a medium, in units of its uniform permittivity. The electrodes' voltages and the
/// external field act as the charge `drive`. Returns the cell's conductance to the electrodes.
template <native_real Real>
struct wire_medium {
  medium<Real> layout;
  grid numbers;
  network<double> exact;
  network<float> rounded;
  double* drive;

  POLYLBM_HOST_DEVICE double operator()(cell at) const {
    const int index = numbers.index(at);
    const double unit = layout.uniform_permittivity;
    double to_ground = 0;
    double charge = 0;
    for_each_face([&](int a, int sign, cell step) {
      const cell there = neighbour(layout.cells, at, step);
      const cell_face through = layout.is_electrode(at) || there == at ? cell_face{} : layout.face(at, step);
      const bool grounded = layout.is_electrode(there);
      if (grounded) to_ground += through.conductance / unit;
      charge += (grounded ? through.conductance * layout.voltage(there) : 0) - through.pull;
      if (sign < 0) return;
      exact.forward[a][index] = grounded ? 0 : through.conductance / unit;
      rounded.forward[a][index] = static_cast<float>(exact.forward[a][index]);
    });
    exact.to_ground[index] = to_ground;
    rounded.to_ground[index] = static_cast<float>(to_ground);
    drive[index] = charge;
    return to_ground;
  }
};

/// Returns the source too, for its mean.
template <native_real Real>
struct write_source {
  medium<Real> layout;
  grid numbers;
  const Real* charge;
  const double* drive;
  double* source;

  POLYLBM_HOST_DEVICE double operator()(cell at) const {
    const int index = numbers.index(at);
    const double all = layout.is_electrode(at) ? 0 : charge[index] + drive[index];
    return source[index] = all / layout.uniform_permittivity;
  }
};

template <native_real Real>
struct write_potential {
  medium<Real> layout;
  grid numbers;
  const double* solution;
  double mean;
  Real* potential;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    const int index = numbers.index(at);
    potential[index] = layout.is_electrode(at) ? layout.voltage(at) : static_cast<Real>(solution[index] - mean);
  }
};

template <native_real Real, backend Backend>
class iterative_solver {
 public:
  iterative_solver(Backend backend, const domain& parts, convergence goal)
      : backend_(backend),
        numbers_(backend, parts.part()),
        drive_(backend, parts.part()),
        system_(backend, parts, goal) {}

  void set_medium(const medium<Real>& layout) {
    layout_ = layout;
    grounded_ = system_.sum(wire_medium<Real>{layout, numbers_, system_.links(), system_.rounded_links(),
                                              drive_.plane()}) > 0;
    system_.links_changed();
  }

  /// `set_medium` must follow.
  void set_shear(const sheared_box& shear) { system_.set_shear(shear); }

  /// Without electrodes a uniform background cancels the net charge, and the mean potential is 0.
  void solve(const poisson_problem<Real>& problem) {
    const double per_cell = grounded_ ? 0 : 1 / static_cast<double>(numbers_.whole().volume());
    const double net = system_.sum(
        write_source<Real>{layout_, numbers_, problem.charge.data(), drive_.plane(), system_.source()});
    system_.solve(net * per_cell, grounded_);
    const double mean = grounded_ ? 0 : system_.solution_sum() * per_cell;
    for_each_cell(backend_, numbers_.cells(),
                  write_potential<Real>{layout_, numbers_, system_.solution(), mean, problem.potential.data()});
  }

  [[nodiscard]] field_view<double> last_iterate() const { return system_.solution_view(); }
  [[nodiscard]] int iterations() const { return system_.iterations(); }

 private:
  Backend backend_;
  grid numbers_;
  planar_array<double, 1, Backend> drive_;
  conjugate_gradients<Backend> system_;
  medium<Real> layout_{};
  bool grounded_ = false;
};

}  // namespace detail

/// Solves ∇·ε(E − ∇φ) = q for any permittivity and electrodes, by conjugate gradients with a multigrid
/// preconditioner, in double whatever the precision. It starts from the last answer, and waits for the GPU.
struct iterative_poisson {
  static constexpr std::string_view name = "iterative_poisson";

  /// The residual's 2-norm over that of the source. By default 1e-6 in float and 1e-10 in double.
  std::optional<double> tolerance{};
  int most_iterations = 200;

  void validate() const {
    if (tolerance && !(*tolerance > 0 && *tolerance < 1))
      detail::fail("the Poisson solver's tolerance is ", *tolerance, "; it must lie between 0 and 1");
    if (most_iterations < 1)
      detail::fail("the Poisson solver's most_iterations is ", most_iterations, "; it must be 1 or greater");
  }

  template <backend Backend, detail::native_real Real>
  [[nodiscard]] detail::iterative_solver<Real, Backend> solver(Backend backend,
                                                               const poisson_problem<Real>& problem) const {
    return detail::split_solver<iterative_poisson, Real>::make(*this, backend,
                                                               detail::domain(problem.charge.cells().size()));
  }
};

template <detail::native_real Real>
struct detail::split_solver<iterative_poisson, Real> {
  template <backend Backend>
  static iterative_solver<Real, Backend> make(const iterative_poisson& policy, Backend backend,
                                              const domain& parts) {
    return {
        backend, parts, {policy.tolerance.value_or(sizeof(Real) == 4 ? 1e-6 : 1e-10), policy.most_iterations}};
  }
};

}  // namespace polylbm
