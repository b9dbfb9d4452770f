#include <physics/cases.hpp>
#include <support/electrolytes.hpp>

#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

// Solutes in flows, between open ends, beside fitted walls and under shear.

namespace test {
namespace {

using plbm::detail::text;

std::vector<ion_variant> second_order_variants(depth how) {
  return ion_variants({.precision = how == depth::brief ? "float" : "", .scheme = "second_order_central"});
}

/// The variance along the flow and across it, over the right one, after 200 cells.
Eigen::Array2d carried_variances(const ion_variant& kind, const Eigen::Vector3d& direction, double diffusion) {
  constexpr int side = 80;
  constexpr int steps = 4000;
  const auto ions = kind.make({.cells = {side, direction.y() == 0 ? 1 : side, direction.z() == 0 ? 1 : side}});
  const Eigen::Vector3d moves = direction.cwiseAbs().cwiseSign();
  const auto offset = [&](const Eigen::Vector3d& at, double travelled) -> Eigen::Vector3d {
    const Eigen::Array3d way = (at - travelled * direction.normalized()).array() - side / 2.0;
    return moves.cwiseProduct((way - side * (way / side).round()).matrix());
  };
  const plbm::species dye = ions->add_species({.name = "dye", .diffusion = diffusion},
                                              sampled(ions->bounds(), [&](const Eigen::Vector3d& at) {
                                                return std::exp(-offset(at, 0).squaredNorm() / 32);
                                              }));
  ions->fill(plbm::solvent_velocity, 0.05 * direction.normalized());
  ions->step(steps);
  const array share = ions->density(dye) / ions->amount(dye);
  const auto variance = [&](const Eigen::Vector3d& along) {
    const array x = sampled(ions->bounds(),
                            [&](const Eigen::Vector3d& at) { return offset(at, 200).dot(along.normalized()); });
    return (share.dot(x.cwiseAbs2()) - std::pow(share.dot(x), 2)) / (16 + 2 * diffusion * steps);
  };
  return {variance(direction), direction.y() == 0 ? 1 : variance({direction.y(), -direction.x(), 0})};
}

/// The largest error of a wave at strains of 1 and 2, over the amplitude that it should have left.
std::array<double, 2> sheared_wave_errors(const ion_variant& kind, bool charged) {
  constexpr int side = 64;
  constexpr double rate = 1e-3;
  constexpr double diffusion = 0.05;
  constexpr double k = 2 * std::numbers::pi / side;
  constexpr double kappa_squared = 0.01;
  const auto fluid = kind.planar_solvent().make({.cells = {side, side}, .viscosity = 0.5});
  fluid->set(plbm::velocity,
             [&](const Eigen::Vector3d& at) { return Eigen::Vector3d(rate * (at.y() - side / 2.0), 0, 0); });
  fluid->set_shear({}, plbm::steady_shear{rate * side});
  const auto ions = kind.make({.cells = {side, side}, .kT = 1e-4, .permittivity = 2e4 / kappa_squared});
  const auto wave = [&](double strain) {
    return sampled(ions->bounds(), [&](const Eigen::Vector3d& at) {
      return std::cos(k * (at.x() - strain * (at.y() - side / 2.0)));
    });
  };
  const auto add = [&](const char* name, double valency, double amplitude) {
    return ions->add_species({.name = name, .diffusion = diffusion, .valency = valency},
                             1 + amplitude * wave(0).array());
  };
  const plbm::species cation = add("cation", 1, 0.01);
  add("anion", -1, charged ? -0.01 : 0.01);
  std::array<double, 2> found{};
  for (double& share : found) {
    plbm::step(*fluid, *ions, 1000);
    const auto time = static_cast<double>(ions->steps());
    const double decay =
        diffusion * time * (k * k * (1 + std::pow(rate * time, 2) / 3) + (charged ? kappa_squared : 0));
    const array exact = 0.01 * std::exp(-decay) * wave(rate * time);
    share = (ions->density(cation).array() - 1 - exact.array()).abs().maxCoeff() / exact.maxCoeff();
  }
  return found;
}

/// A straight pore's conductance, over that of its area.
template <plbm::shape Shape>
double pore_conductance(const ion_variant& kind, const Shape& wall, double area) {
  const auto ions = kind.make({.cells = {20, 20, 3},
                               .kT = 1,
                               .permittivity = 100,
                               .external_field = {0, 0, 0.01},
                               .fitted_walls = true});
  ions->add_boundary(wall, plbm::no_flux{});
  ions->add_species({.name = "cation", .diffusion = 0.08, .valency = 1, .density = 1});
  ions->add_species({.name = "anion", .diffusion = 0.08, .valency = -1, .density = 1});
  ions->step(100);
  return ions->current(plbm::axis::z, 1) / (2 * 0.08 * 0.01 * area);
}

}  // namespace

results carried_gaussian(depth how) {
  results found;
  for (const ion_variant& kind : second_order_variants(how)) {
    std::vector<Eigen::Vector3d> directions{{1, 0, 0}, {1, 1, 0}, {-2, 1, 0}};
    if (how == depth::full && kind.single()) directions.emplace_back(1, 1, 1);
    for (const Eigen::Vector3d& direction : directions) {
      for (const auto& [diffusion, tolerance] : {std::pair{0.01, 0.02}, {0.001, 0.15}}) {
        const Eigen::Array2d variances = carried_variances(kind, direction, diffusion);
        const std::string name =
            text("Gaussian carried along (", direction.transpose(), ") at D = ", diffusion);
        found.push_back({name + ": variance", kind.name(), 1, variances[0], tolerance});
        if (direction.y() != 0) found.push_back({name + ": across", kind.name(), 1, variances[1], tolerance});
      }
    }
  }
  return found;
}

results taylor_aris(depth how) {
  constexpr int width = 16;
  constexpr double diffusion = 0.05;
  constexpr double speed = 0.03;
  results found;
  for (const ion_variant& kind : second_order_variants(how)) {
    const plbm::extents cells{512, width + 2};
    const auto fluid = kind.planar_solvent().make(
        {.cells = cells, .viscosity = 0.5, .body_force = {12 * 0.5 * speed / (width * width), 0, 0}});
    fluid->add_wall(plbm::complement{layer(1, 1, width + 1)});
    fluid->step(800);
    const auto ions = kind.make({.cells = cells, .fitted_walls = true});
    const array x = sampled(ions->bounds(), [](const Eigen::Vector3d& at) { return at.x() - 100; });
    const plbm::species dye = ions->add_species({.name = "dye", .diffusion = diffusion, .friction = false},
                                                (-x.array().square() / 128).exp());
    const auto variance_after = [&](int steps) {
      plbm::step(*fluid, *ions, steps);
      const array share = ions->density(dye) / ions->amount(dye);
      return share.dot(x.cwiseAbs2()) - std::pow(share.dot(x), 2);
    };
    const double before = variance_after(1500);
    const double expected = 1 + std::pow(speed * width / diffusion, 2) / 210;
    found.push_back({"Taylor-Aris: D_eff over D", kind.name(), expected,
                     (variance_after(2000) - before) / (2 * 2000 * diffusion), 0.02 * expected});
  }
  return found;
}

results sheared_waves(depth how) {
  results found;
  for (const ion_variant& kind : second_order_variants(how)) {
    for (const bool charged : {false, true}) {
      const auto errors = sheared_wave_errors(kind, charged);
      for (int strain = 1; strain <= 2; ++strain) {
        found.push_back(
            {text(charged ? "charged" : "neutral", " wave at a strain of ", strain, ": error over amplitude"),
             kind.name(), 0, errors.at(strain - 1), 0.02});
      }
    }
  }
  return found;
}

results fitted_pores(depth how) {
  results found;
  for (const ion_variant& kind :
       ion_variants({.precision = how == depth::brief ? "float" : "", .poisson = "iterative_poisson"})) {
    const plbm::complement wall{plbm::cylinder{.center = {10, 10, 0}, .radius = 8}};
    found.push_back({"fitted pore: conductance over that of its 208 cells", kind.name(), 1,
                     pore_conductance(kind, wall, 208), 0.01});
    const plbm::smooth shifted{plbm::complement{plbm::cylinder{.center = {10.3, 9.9, 0}, .radius = 8}}};
    found.push_back({"smooth pore: conductance over that of its area", kind.name(), 1,
                     pore_conductance(kind, shifted, 64 * std::numbers::pi), 0.01});

    const auto ions = kind.make({.cells = {20, 20, 20}, .kT = 1, .permittivity = 100});
    const auto ball =
        ions->add_boundary(plbm::smooth{plbm::sphere{{3.2, 10, 9.6}, 6}}, plbm::surface_charge{0.5});
    found.push_back({"smooth sphere: charge over that of its area", kind.name(), 1,
                     ions->charge_on(ball) / (72 * std::numbers::pi), 0.01});
  }
  return found;
}

results carried_noise(depth how) {
  constexpr double density = 400;
  constexpr double diffusion = 0.01;
  results found;
  for (const ion_variant& kind : second_order_variants(how)) {
    for (const bool fitted : {false, true}) {
      const plbm::extents cells{24, 6, 8};
      const auto fluid = kind.solvent().make({.cells = cells, .viscosity = 0.2});
      fluid->fill(plbm::velocity, Eigen::Vector3d(0.04, 0.02, -0.02));
      fluid->set_shear({}, plbm::shear_state{.offset = 3.5});
      const auto ions = kind.make({.cells = cells, .seed = 3, .fitted_walls = fitted});
      const plbm::species gas = ions->add_species(
          {.name = "gas", .diffusion = diffusion, .density = density, .friction = false, .noise = true});
      ions->remove_boundary(ions->add_boundary(
          layer(1, 2, 3), plbm::fixed_density{gas, density}));  // the walls are fitted from now on
      plbm::step(*fluid, *ions, 300);
      std::array<estimate, 2> rows;
      for (int sample = 0; sample < (how == depth::brief ? 100 : 1000); ++sample) {
        plbm::step(*fluid, *ions, 20);
        for (const int y : {0, 3}) {
          const array excess =
              ions->get(plbm::density_of(gas), plbm::box{{0, y, 0}, {24, y + 1, 8}}).array() - density;
          rows.at(y / 3).add(excess.squaredNorm() / (density * static_cast<double>(excess.size())));
        }
      }
      // The explicit step adds 2 %.
      for (const int row : {0, 1}) {
        found.push_back(rows.at(row).beside(1.02, 0.06,
                                            text("carried gas", fitted ? ", fitted" : "", ": variance ",
                                                 row == 0 ? "at the shear plane" : "in the bulk"),
                                            kind.name()));
      }
    }
  }
  return found;
}

}  // namespace test
