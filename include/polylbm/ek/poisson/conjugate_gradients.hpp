#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/ek/poisson/multigrid.hpp>
#include <polylbm/ek/poisson/network.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/ghost_exchange.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <stdexcept>
#include <type_traits>

namespace polylbm::detail {

struct unsolved_potential : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct convergence {
  double tolerance;
  int most_iterations;
};

/// The vectors of the method, and its passes over them. Those that return something are summed.
struct gradient_passes {
  grid numbers;
  network<double> links;
  double* solution;
  double* residual;
  double* direction;
  double* response;  ///< the operator times the direction
  float* cycle_source;
  const float* cycle_answer;
};

struct apply_network {
  network<double> links;
  const double* potential;
  double* outflow;

  POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    outflow[around.here] = links.outflow(potential, around);
  }
};

/// Turns the source into the residual. Returns their squares, and the residual.
struct first_residual : gradient_passes {
  double background;

  POLYLBM_HOST_DEVICE vec<double> operator()(cell at) const {
    const int index = numbers.index(at);
    const double source = residual[index] - background;
    const double rest = residual[index] = source - response[index];
    return {source * source, rest * rest, rest};
  }
};

/// Starts again from zero.
struct forget_solution : gradient_passes {
  POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    residual[around.here] += response[around.here];
    solution[around.here] = 0;
  }
};

/// Scaled to a norm of 1, since a small residual would underflow a float.
struct feed_cycle : gradient_passes {
  double offset;
  double scale;

  POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    residual[around.here] -= offset;
    cycle_source[around.here] = static_cast<float>(scale * residual[around.here]);
  }
};

struct answer_times_response : gradient_passes {
  POLYLBM_HOST_DEVICE double operator()(cell at) const {
    return cycle_answer[numbers.index(at)] * response[numbers.index(at)];
  }
};

struct turn_direction : gradient_passes {
  double memory;

  POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    direction[around.here] = cycle_answer[around.here] + memory * direction[around.here];
  }
};

/// The slope and the curvature along the direction.
struct measure_direction : gradient_passes {
  POLYLBM_HOST_DEVICE vec<double, 2> operator()(cell at) const {
    const int index = numbers.index(at);
    return {direction[index] * residual[index], direction[index] * response[index]};
  }
};

/// Returns the new residual's square, and itself.
struct descend : gradient_passes {
  double length;

  POLYLBM_HOST_DEVICE vec<double, 2> operator()(cell at) const {
    const int index = numbers.index(at);
    solution[index] += length * direction[index];
    const double rest = residual[index] -= length * response[index];
    return {rest * rest, rest};
  }
};

struct read_solution : gradient_passes {
  POLYLBM_HOST_DEVICE double operator()(cell at) const { return solution[numbers.index(at)]; }
};

/// Solves a network in double. Each direction is made conjugate to the last one explicitly (the flexible form),
/// so the preconditioner's rounding does not slow it down.
template <backend Backend>
class conjugate_gradients {
 public:
  conjugate_gradients(Backend backend, const domain& parts, convergence goal)
      : backend_(backend),
        parts_(parts),
        numbers_(backend, parts.part()),
        goal_(goal),
        conductances_(backend, parts.part()),
        vectors_(backend, parts.part()),
        ghosts_(backend, parts),
        cycle_(backend, parts) {}

  [[nodiscard]] network<double> links() const { return network<double>(conductances_); }
  [[nodiscard]] network<float> rounded_links() const { return cycle_.finest(); }
  void links_changed() {
    ghosts_.fill(links().planes());
    cycle_.coarsen();
  }

  /// `links_changed` must follow.
  void set_shear(const sheared_box& shear) {
    seam_ = shear ? shear_seam<double, Backend>(backend_, parts_, shear) : shear_seam<double, Backend>();
    cycle_.set_shear(shear);
  }

  /// The right-hand side, which `solve` uses up.
  [[nodiscard]] double* source() const { return vectors_.plane(1); }
  [[nodiscard]] const double* solution() const { return vectors_.plane(0); }
  [[nodiscard]] field_view<double> solution_view() const {
    const cell ghosts = parts_.part().ghosts();
    return {vectors_.plane(0), parts_.own(), vectors_.view().strides(), {ghosts.x, ghosts.y, ghosts.z}};
  }
  [[nodiscard]] double solution_sum() const { return sum(read_solution{passes()}); }
  [[nodiscard]] int iterations() const { return iterations_; }

  /// For the source less `background`. A network that is not `grounded` can take no net source, so the mean
  /// that rounding leaves in the residual is taken out.
  void solve(double background, bool grounded) {
    const gradient_passes all = passes();
    respond_to(all.solution);
    const vec<double> first = sum(first_residual{all, background});
    const double source_norm = std::sqrt(first[0]);
    if (!std::isfinite(source_norm))
      fail<unsolved_potential>("the charge is not finite, so Poisson's equation has no solution; call check()");
    vec<double, 2> rest{first[1], first[2]};
    if (first[1] > first[0]) {
      sweep(forget_solution{all});
      rest = {first[0], 0};
    }

    const double per_cell = grounded ? 0 : 1 / static_cast<double>(numbers_.whole().volume());
    double curvature = 0;
    for (iterations_ = 0;; ++iterations_) {
      const double norm = std::sqrt(std::max(rest[0] - rest[1] * rest[1] * per_cell, 0.0));
      if (norm <= goal_.tolerance * source_norm) return;
      if (iterations_ == goal_.most_iterations) refuse(norm / source_norm);
      sweep(feed_cycle{all, rest[1] * per_cell, 1 / norm});
      cycle_.cycle();
      sweep(turn_direction{all, iterations_ == 0 ? 0 : -sum(answer_times_response{all}) / curvature});
      respond_to(all.direction);
      const vec<double, 2> along = sum(measure_direction{all});
      curvature = along[1];
      if (curvature == 0) return;  // the residual was uniform, and so only rounding
      if (!(curvature > 0)) refuse(norm / source_norm);
      rest = sum(descend{all, along[0] / curvature});
    }
  }

  /// Sums a term over the cells of all ranks.
  template <std::invocable<cell> Term>
  [[nodiscard]] std::invoke_result_t<Term, cell> sum(const Term& term) const {
    return parts_.total(backend_, parts_.whole(), std::invoke_result_t<Term, cell>{}, term);
  }

 private:
  [[nodiscard]] gradient_passes passes() const {
    return {numbers_,          links(),           vectors_.plane(0), vectors_.plane(1),
            vectors_.plane(2), vectors_.plane(3), cycle_.source(),   cycle_.answer()};
  }

  template <std::invocable<neighbourhood> Body>
  void sweep(const Body& body) const {
    sweep_grid(backend_, numbers_, body);
  }

  void respond_to(double* potential) {
    ghosts_.fill({potential});
    sweep(apply_network{links(), potential, passes().response});
    seam_.mend(numbers_, links(), potential, passes().response, -1);
  }

  [[noreturn]] void refuse(double residual) const {
    fail<unsolved_potential>("the Poisson solver has not converged: after ", iterations_,
                             " iterations its residual is ", residual, ", and the tolerance is ",
                             goal_.tolerance, "; raise most_iterations or the tolerance");
  }

  Backend backend_;
  domain parts_;
  grid numbers_;
  convergence goal_;
  planar_array<double, 4, Backend> conductances_;
  planar_array<double, 4, Backend> vectors_;
  ghost_exchange<double, Backend> ghosts_;
  multigrid<Backend> cycle_;
  shear_seam<double, Backend> seam_;
  int iterations_ = 0;
};

}  // namespace polylbm::detail
