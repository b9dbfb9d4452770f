#include <physics/cases.hpp>
#include <support/electrolytes.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

// A charged sphere in a 1:1 salt at κa = 2, with kT/(6πη l_B D) = 0.184, as O'Brien and White (1978) have it.

namespace test {
namespace {

/// The potential around a lone sphere, in kT, from Poisson and Boltzmann's equation. Lengths are in 1/κ.
class double_layer {
 public:
  double_layer(double radius, double zeta) : radius_(radius) {
    double weak = 0;
    double strong = 1;
    for (int halving = 0; halving < 60; ++halving)
      (integrate((weak + strong) / 2) < zeta ? weak : strong) = (weak + strong) / 2;
  }

  [[nodiscard]] double potential(double distance) const {
    const double place = std::clamp(distance - radius_, 0.0, reach) / spacing;
    return scaled_.at(std::lround(place)) / std::max(distance, radius_);
  }

  [[nodiscard]] double surface_field() const {
    const double slope = (4 * scaled_[1] - 3 * scaled_[0] - scaled_[2]) / (2 * spacing);
    return (scaled_[0] / radius_ - slope) / radius_;
  }

 private:
  static constexpr double reach = 10;
  static constexpr double spacing = 1e-3;
  static constexpr int points = 10001;

  /// Goes inward from a tail of this height, with rψ as the unknown, and returns ψ at the surface.
  double integrate(double tail) {
    scaled_[points - 1] = tail;
    scaled_[points - 2] = tail * std::exp(spacing);
    for (int k = points - 2; k > 0; --k) {
      const double r = radius_ + k * spacing;
      scaled_[k - 1] =
          2 * scaled_[k] - scaled_[k + 1] + spacing * spacing * r * std::sinh(std::min(scaled_[k] / r, 20.0));
    }
    return scaled_[0] / radius_;
  }

  double radius_;
  std::vector<double> scaled_ = std::vector<double>(points);
};

struct sphere_in_salt {
  double radius;
  double zeta;
  int side;
  bool is_free = true;
};

struct drift {
  double mobility;  ///< 3ηeμ/(2εkT)
  double ripple;    ///< the largest departure from it
};

drift drift_of(const ion_variant& kind, const sphere_in_salt& given) {
  constexpr double diffusion = 0.08;
  constexpr double viscosity = 0.5;
  constexpr double kT = 1e-3;
  constexpr double permittivity = 0.276 * viscosity * diffusion / (kT * kT);
  const double kappa = 2 / given.radius;
  const double field = 0.2 * kT / given.radius;
  const double speed_unit = 2 * permittivity * kT * field / (3 * viscosity);
  const double_layer lone(2, given.zeta);
  const double charge =
      4 * std::numbers::pi * given.radius * given.radius * permittivity * kT * kappa * lone.surface_field();

  const plbm::extents cells{given.side, given.side, given.side};
  const plbm::sphere ball{Eigen::Vector3d(0, 0.13, 0.31).array() + given.side / 2.0, given.radius};
  const Eigen::Vector3d along = Eigen::Vector3d(1, 0.6, 0.3).normalized();
  const auto fluid = kind.solvent().make({.cells = cells, .viscosity = viscosity});
  const auto ions =
      kind.make({.cells = cells, .kT = kT, .permittivity = permittivity, .external_field = field * along});
  plbm::suspension bodies(*fluid);
  if (given.is_free) {
    bodies.add({.shape = ball, .charge = charge});
  } else {
    fluid->add_wall(plbm::smooth{ball});
    ions->add_boundary(plbm::smooth{ball}, plbm::surface_charge{.total = charge});
  }
  plbm::step(*fluid, bodies, *ions, 0);

  // The ions start in the lone sphere's layer, and the counter-ions then make the box neutral.
  const array open = ions->get(plbm::open_fraction);
  const array potential = sampled(ions->bounds(), [&](const Eigen::Vector3d& at) {
    return lone.potential(kappa * (at - plbm::detail::to_result(ball.center)).norm());
  });
  const double salt = permittivity * kT * kappa * kappa / 2;
  const array cations = salt * open.array() * (-potential.array()).exp();
  const array anions = salt * open.array() * potential.array().exp();
  ions->add_species({.name = "cation", .diffusion = diffusion, .valency = 1}, cations);
  ions->add_species({.name = "anion", .diffusion = diffusion, .valency = -1},
                    anions * (cations.sum() + charge) / anions.sum());

  const auto mobility = [&] {
    const array fluid_cells = 1 - fluid->get(plbm::is_wall).array();
    const Eigen::Vector3d flow = by_cell(fluid->get(plbm::velocity), 3) * fluid_cells / fluid_cells.sum();
    return -flow.dot(along) / speed_unit;
  };
  if (!given.is_free) {  // the whole fluid must get under way, by the sphere's drag
    const double lag = std::pow(given.side, 3) / (6 * std::numbers::pi * viscosity * given.radius);
    plbm::step(*fluid, *ions, static_cast<int>(5 * lag));
    return {mobility(), 0};
  }
  // The salt takes L²/(4π²D) to relax.
  plbm::step(*fluid, bodies, *ions, static_cast<int>(0.15 * given.side * given.side / diffusion));

  // It crosses about three cells, and each sample is a mean over a twentieth of one.
  array samples(60);
  const int interval = 2 * static_cast<int>(1 / (given.zeta * speed_unit * 40) + 1);
  for (double& sample : samples) {
    const Eigen::Vector3d start = bodies.get(plbm::position);
    plbm::step(*fluid, bodies, *ions, interval);
    sample = (bodies.get(plbm::position) - start).col(0).dot(along) / (interval * speed_unit) + mobility();
  }
  return {samples.mean(), (samples.array() / samples.mean() - 1).abs().maxCoeff()};
}

}  // namespace

results electrophoresis(depth how) {
  using plbm::detail::text;
  const ion_variant kind = ion_variants({.precision = "float", .scheme = "second_order_central"}).at(0);
  constexpr double radius = 6;
  const int side = how == depth::brief ? 24 : 36;
  results found;
  for (const auto& [zeta, expected] : {std::pair{3.0, 2.594}, {1.0, 1.040}}) {
    const std::string name = text("free sphere at zeta = ", zeta, ": ");
    const drift free = drift_of(kind, {radius, zeta, side});
    found.push_back({name + "ripple", kind.name(), 0, free.ripple, 0.05});
    found.push_back({name + "speed over a fixed one's", kind.name(), 1,
                     free.mobility / drift_of(kind, {radius, zeta, side, false}).mobility, 0.02});
    if (how == depth::brief) break;

    // The images slow it in proportion to one over the volume.
    constexpr int wider_side = 48;
    const double wider = drift_of(kind, {radius, zeta, wider_side}).mobility;
    const double endless = wider + (wider - free.mobility) / (std::pow(1.0 * wider_side / side, 3) - 1);
    found.push_back({name + "mobility in an endless box", kind.name(), expected, endless, 0.05 * expected});
  }
  return found;
}

}  // namespace test
