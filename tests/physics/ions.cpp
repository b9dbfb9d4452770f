#include <physics/cases.hpp>
#include <support/electrolytes.hpp>

#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

namespace test {
namespace {

std::array<plbm::species, 2> add_ion_pair(tested_ions& ions, double diffusion, double density,
                                          bool noise = false) {
  const auto add = [&](const char* name, double valency) {
    return ions.add_species(
        {.name = name, .diffusion = diffusion, .valency = valency, .density = density, .noise = noise});
  };
  return {add("cation", 1), add("anion", -1)};
}

double largest_gap(const array& actual, const array& exact) {
  return (actual - exact).lpNorm<Eigen::Infinity>();
}

/// The errors of the density and of the velocity, each over its peak. The Gouy-Chapman length is a quarter of
/// the width, so θ = bd/2 solves θ tan θ = 2.
Eigen::Array2d slit_errors(const ion_variant& kind, int width) {
  constexpr double theta = 1.0768739863118038;
  constexpr double kT = 0.01;
  constexpr double viscosity = 0.5;
  const double permittivity = width * width / (16 * kT);
  const double field = 1e-3 / (permittivity * kT);
  const double b = 2 * theta / width;
  const double sigma = -8 * permittivity * kT / width;

  const plbm::extents cells{width + 2, 1, 1};
  const auto fluid = kind.solvent().make({.cells = cells, .viscosity = viscosity});
  const auto ions =
      kind.make({.cells = cells, .kT = kT, .permittivity = permittivity, .external_field = {0, field, 0}});
  const plbm::complement plates{layer(0, 1, 1 + width)};
  fluid->add_wall(plates);
  ions->add_boundary(plates, plbm::surface_charge{sigma});
  const plbm::species counter = ions->add_species(
      {.name = "counter-ion", .diffusion = 0.16, .valency = 1, .density = -2 * sigma / width});
  plbm::step(*fluid, *ions, 3 * width * width);  // 15 times the fluid's slowest decay

  const plbm::box open{{1, 0, 0}, {1 + width, 1, 1}};
  const Eigen::ArrayXd cosine =
      sampled(open, [&](const Eigen::Vector3d& at) { return std::cos(b * (at.x() - 1 - width / 2.0)); });
  const array density = 2 * permittivity * kT * b * b / cosine.square();
  const array velocity = 2 * field * permittivity * kT / viscosity * (cosine / std::cos(theta)).log();
  return {largest_gap(ions->get(plbm::density_of(counter), open), density) / density.maxCoeff(),
          largest_gap(by_cell(fluid->get(plbm::velocity, open), 3).row(1), velocity) / velocity.maxCoeff()};
}

/// A wave that loses the share λ in each step has 1/(1 − λ/2) of its true variance.
double explicit_variance(const ion_variant& kind, double diffusion, int side) {
  const array each_wave = sampled(plbm::box(plbm::extents{side, side, side}), [&](const Eigen::Vector3d& at) {
    double rate = 0;
    double lengths = 0;
    for (const plbm::cell step : kind.steps) {
      const Eigen::Vector3d d(step.x, step.y, step.z);
      rate += (2 - 2 * std::cos(2 * std::numbers::pi / side * d.dot((at.array() - 0.5).matrix()))) / d.norm();
      lengths += d.norm();
    }
    return 1 / (1 - diffusion * 3 * rate / lengths / 2);
  });
  return each_wave.tail(each_wave.size() - 1).mean();
}

}  // namespace

results drifting_gaussian(depth /*how*/) {
  constexpr double diffusion = 0.1;
  constexpr double start_variance = 16;
  constexpr int steps = 100;
  const Eigen::Vector3d start(38, 42, 0.5);
  const Eigen::Vector3d field(0.1, -0.05, 0);
  const Eigen::Vector3d drift = diffusion * 2 * field * steps;
  const auto gaussian = [](const Eigen::Vector3d& centre, double variance) {
    return sampled(plbm::box(plbm::extents{80, 80}), [&](const Eigen::Vector3d& at) {
      return std::exp(-(at - centre).squaredNorm() / (2 * variance)) / variance;
    });
  };
  results found;
  for (const ion_variant& kind : ion_variants()) {
    // The permittivity is so large that the ions do not feel each other.
    const auto ions = kind.make({.cells = {80, 80},
                                 .kT = 1,
                                 .permittivity = 1e12,
                                 .external_field = field,
                                 .poisson = {.tolerance = 0.1}});
    const plbm::species ion = ions->add_species({.name = "ion", .diffusion = diffusion, .valency = 2},
                                                gaussian(start, start_variance));
    ions->step(steps);
    const array share = ions->density(ion) / ions->amount(ion);
    const array x = sampled(ions->bounds(), [&](const Eigen::Vector3d& at) { return at.x() - start.x(); });
    const double gained = share.dot(x.cwiseAbs2()) - std::pow(share.dot(x), 2) - start_variance;
    const array exact = gaussian(start + drift, start_variance + 2 * diffusion * steps);
    found.push_back({"Gaussian: drift over DzEt/kT", kind.name(), 1, share.dot(x) / drift.x(), 1e-3});
    found.push_back(
        {"Gaussian: gain in variance over 2Dt", kind.name(), 1, gained / (2 * diffusion * steps), 5e-3});
    found.push_back({"Gaussian: error over the peak", kind.name(), 0,
                     largest_gap(ions->density(ion), exact) / exact.maxCoeff(), 5e-3});
  }
  return found;
}

results electro_osmosis(depth /*how*/) {
  results found;
  for (const ion_variant& kind : ion_variants({.poisson = "fft_poisson"})) {
    const Eigen::Array2d finest = slit_errors(kind, 128);
    const std::array<std::string, 2> names{"electro-osmotic slit, density: ",
                                           "electro-osmotic slit, velocity: "};
    for (int k = 0; k < 2; ++k)
      found.push_back({names.at(k) + "error at 128 cells", kind.name(), 0, finest[k], 1e-3});
    if (kind.single()) continue;
    const Eigen::Array2d middle = slit_errors(kind, 64);
    const Eigen::Array2d coarsest = slit_errors(kind, 32);
    for (int k = 0; k < 2; ++k) {
      found.push_back({names.at(k) + "order from 32 to 128", kind.name(), 1.7,
                       std::log2(coarsest[k] / finest[k]) / 2, 0, true});
      found.push_back(
          {names.at(k) + "order from 64 to 128", kind.name(), 1.7, std::log2(middle[k] / finest[k]), 0, true});
    }
  }
  return found;
}

results gouy_chapman(depth how) {
  constexpr int length = 56;
  constexpr double debye_length = 8;
  constexpr double kT = 0.1;
  results found;
  for (const ion_variant& kind :
       ion_variants({.links = how == depth::brief ? "d3q27" : "", .poisson = "iterative_poisson"})) {
    const double diffusion = kind.links == "d3q27" ? 0.3 : 0.16;
    const auto ions = kind.make({.cells = {length + 2},
                                 .kT = kT,
                                 .permittivity = 2 * debye_length * debye_length / kT,
                                 .poisson = {.tolerance = 1e-5}});
    for (const plbm::species each : add_ion_pair(*ions, diffusion, 1))
      ions->add_boundary(layer(0, length, length + 1), plbm::fixed_density{each, 1});
    ions->add_boundary(layer(0, 0, 1), plbm::electrode{2 * kT});
    ions->add_boundary(layer(0, length + 1, length + 2), plbm::electrode{0});
    ions->step(static_cast<int>(2 * length * length / diffusion));
    const plbm::box open{{1, 0, 0}, {1 + length, 1, 1}};
    const array exact = sampled(open, [](const Eigen::Vector3d& at) {
      return 4 * kT * std::atanh(std::tanh(0.5) * std::exp(-(at.x() - 1) / debye_length));
    });
    found.push_back({"Gouy-Chapman layer: error over the voltage", kind.name(), 0,
                     largest_gap(ions->get(plbm::potential, open), exact) / (2 * kT), 0.01});
  }
  return found;
}

results pore_currents(depth /*how*/) {
  results found;
  for (const ion_variant& kind : ion_variants({.poisson = "iterative_poisson"})) {
    constexpr int length = 10;
    const auto ions =
        kind.make({.cells = {20, 20, length + 2}, .kT = 1, .permittivity = 10, .poisson = {.tolerance = 1e-6}});
    const auto salt = add_ion_pair(*ions, 0.1, 1);
    for (const plbm::species each : salt) {
      for (const int z : {1, length}) ions->add_boundary(layer(2, z, z + 1), plbm::fixed_density{each, 1});
    }
    ions->add_boundary(plbm::complement{plbm::cylinder{.center = {10, 10, 0}, .radius = 8}}, plbm::no_flux{});
    ions->add_boundary(layer(2, 0, 1), plbm::electrode{0.1});
    ions->add_boundary(layer(2, length + 1, length + 2), plbm::electrode{0});
    const double area = ions->amount(salt[0]) / length;
    ions->step(100);
    const double share = ions->current(plbm::axis::z, 6) / (2 * 0.1 * area * 0.1 / length);
    found.push_back(kind.links == "d3q7" ? result{"straight pore: conductance over that of its open cells",
                                                  kind.name(), 1, share, 0.02}
                                         : result{"straight pore: conductance lost to diagonal links",
                                                  kind.name(), 0.05, 1 - share, 0, true});
  }
  for (const ion_variant& kind : ion_variants({.poisson = "fft_poisson"})) {
    const plbm::extents cells{10, 6, 6};
    const auto fluid = kind.solvent().make({.cells = cells, .viscosity = 0.1});
    const auto ions =
        kind.make({.cells = cells, .kT = 0.05, .permittivity = 100, .external_field = {5e-3, 0, 0}});
    add_ion_pair(*ions, 0.1, 0.5);
    ions->add_species({.name = "counter-ion", .diffusion = 0.1, .valency = 1, .density = 0.2});
    const plbm::sphere ball{.center = {0, 1, 0}, .radius = 2.2};
    fluid->add_wall(ball);
    ions->add_boundary(ball, plbm::surface_charge{.total = -60});
    plbm::step(*fluid, *ions, 3000);
    const auto currents = [&] {
      return array::NullaryExpr(10, [&](Eigen::Index x) { return ions->current(plbm::axis::x, x); }).eval();
    };
    const array steady = currents();
    ions->fill(plbm::solvent_velocity, Eigen::Vector3d::Zero());
    found.push_back({"charged sphere: spread of the current over the planes", kind.name(), 0,
                     (steady.maxCoeff() - steady.minCoeff()) / steady.mean(), kind.single() ? 1e-5 : 1e-9});
    found.push_back({"charged sphere: share of it that the flow carries", kind.name(), 0.05,
                     1 - currents().mean() / steady.mean(), 0, true});
  }
  return found;
}

results ion_fluctuations(depth how) {
  constexpr int side = 11;
  constexpr double volume = side * side * side;
  constexpr double density = 100;
  constexpr double kappa_squared = 1;
  constexpr std::array shell_ends{1.5, 4.0, 8.0, 12.0};
  const int samples = how == depth::brief ? 200 : 4000;
  const Eigen::ArrayXd k_squared =
      sampled(plbm::box(plbm::extents{side, side, side}), [](const Eigen::Vector3d& at) {
        return (2 - 2 * (2 * std::numbers::pi / side * (at.array() - 0.5)).cos()).sum();
      });
  results found;
  for (const ion_variant& kind : ion_variants()) {
    if (kind.links == "d3q27" && kind.solves()) continue;
    const auto ions = kind.make({.cells = {side, side, side}});
    const plbm::species gas =
        ions->add_species({.name = "gas", .diffusion = 0.01, .density = density, .noise = true});
    ions->step(500);
    estimate variance;
    for (int sample = 0; sample < samples; ++sample) {
      ions->step(10);
      variance.add((ions->density(gas).array() - density).square().sum() / (volume - 1) / density);
    }
    found.push_back(variance.beside(explicit_variance(kind, 0.01, side), 0.03,
                                    "ideal gas: variance over Poisson's, by the explicit step", kind.name()));
    if (kind.links == "d3q27")
      found.push_back(variance.within(1, 0.03, "ideal gas: variance over Poisson's", kind.name()));
  }
  for (const ion_variant& kind : ion_variants({.poisson = "fft_poisson"})) {
    const auto ions =
        kind.make({.cells = {side, side, side}, .kT = 1, .permittivity = 2 * density / kappa_squared});
    add_ion_pair(*ions, 0.01, density, true);
    ions->step(300);
    std::array<estimate, shell_ends.size()> shells;
    for (int sample = 0; sample < samples; ++sample) {
      ions->step(30);
      const Eigen::ArrayXd power = power_spectrum(ions->get(plbm::charge_density), side) / (2 * density);
      for (std::size_t s = 0; s < shells.size(); ++s) {
        const Eigen::ArrayXd inside =
            (k_squared > (s == 0 ? 0 : shell_ends.at(s - 1)) && k_squared <= shell_ends.at(s)).cast<double>();
        shells.at(s).add((inside * power).sum() / (inside * k_squared / (k_squared + kappa_squared)).sum());
      }
    }
    for (std::size_t s = 0; s < shells.size(); ++s)
      found.push_back(shells.at(s).within(
          1, how == depth::brief ? 0.1 : 0.05,
          plbm::detail::text("salt: structure factor over Debye's, k^2 up to ", shell_ends.at(s)),
          kind.name()));
  }
  return found;
}

}  // namespace test
