#pragma once

#include <support/fluids.hpp>

#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace test {

struct result {
  std::string what;
  std::string model;
  double expected;
  double measured;
  double tolerance;       ///< on the difference
  bool or_above = false;  ///< `expected` is a least value

  [[nodiscard]] bool holds() const {
    return or_above ? measured >= expected : std::abs(measured - expected) <= tolerance;
  }
};

using results = std::vector<result>;

/// The tests take the fewest models that show each point; the validation takes more.
enum class depth { brief, full };

results taylor_green(depth how);
results poiseuille(depth how);
results couette(depth how);
results sphere_array(depth how);
results porous_medium(depth how);
results cavity(depth how);

results steady_cylinder(depth how);
results shedding_cylinder(depth how);
results smooth_sphere(depth how);
results taylor_couette(depth how);
results slip_channel(depth how);
results pressure_duct(depth how);
results leaving_sound(depth how);
results boundary_temperature(depth how);

results equipartition(depth how);
results green_kubo(depth how);
results single_precision(depth how);
results shear_start_up(depth how);
results thermal_shear(depth how);
results particle_temperature(depth how);
results particle_mobility(depth how);

results settling_sphere(depth how);
results spinning_sphere(depth how);
results jeffery_orbit(depth how);
results body_temperature(depth how);
results body_diffusion(depth how);
results squirmer_speed(depth how);
results lubrication_force(depth how);
results suspension_viscosity(depth how);
results dense_shear(depth how);

results drifting_gaussian(depth how);
results electro_osmosis(depth how);
results gouy_chapman(depth how);
results pore_currents(depth how);
results ion_fluctuations(depth how);

results carried_gaussian(depth how);
results taylor_aris(depth how);
results sheared_waves(depth how);
results fitted_pores(depth how);
results carried_noise(depth how);
results electrophoresis(depth how);

/// |f̂(k)|²/V for a flat array on a cube, in the same order.
Eigen::ArrayXd power_spectrum(const array& values, int side);

/// A mean of correlated samples, with its standard error from the means of consecutive blocks.
class estimate {
 public:
  void add(double sample) { samples_.push_back(sample); }

  [[nodiscard]] double mean() const { return blocks().mean(); }
  [[nodiscard]] double error() const {
    return std::sqrt((blocks().array() - mean()).square().sum() / (count * (count - 1)));
  }

  /// Within five standard errors, and within `bound`, so that a noisy run cannot excuse itself.
  [[nodiscard]] result beside(double expected, double bound, const std::string& what,
                              const std::string& model) const {
    return within(expected, std::min(bound, 5 * error()), what, model);
  }

  /// For a model with a bias of its own, which a long run resolves.
  [[nodiscard]] result within(double expected, double bound, const std::string& what,
                              const std::string& model) const {
    return {what, model, expected, mean(), bound};
  }

 private:
  static constexpr int count = 20;

  [[nodiscard]] array blocks() const {
    return Eigen::Map<const Eigen::MatrixXd>(samples_.data(), std::ssize(samples_) / count, count)
        .colwise()
        .mean();
  }

  std::vector<double> samples_;
};

}  // namespace test
