#include <support/backend.hpp>
#include <support/each_electrolyte.hpp>
#include <support/reference_case.hpp>

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace test {
namespace {

namespace kernel = plbm::kernel;

template <class Real, int Components = 1>
owned<Real, Components> input_of(const reference_case& file, const std::string& key) {
  const plbm::box all(file.cells());
  return holding<Real, Components>(
      file.has_input(key) ? file.input(key) : array::Zero(Components * all.volume()), all, all, 0);
}

template <class Real>
void check_solute_case(const std::string& name) {
  const reference_case file(name);
  const plbm::box all(file.cells());
  const auto density = input_of<Real>(file, "density");
  const auto potential = input_of<Real>(file, "potential");
  const auto velocity = input_of<Real, 3>(file, "velocity");
  const auto flux_mask = input_of<std::uint8_t>(file, "flux_mask");
  const auto fixed_flux = input_of<Real, 3>(file, "flux_value");
  const auto density_mask = input_of<std::uint8_t>(file, "density_mask");
  const auto held = input_of<Real>(file, "density_value");
  const auto uniforms = input_of<Real, 13>(file, "uniforms");
  const owned<Real, 13> flux(all, plbm::layout::planes);
  const owned<Real, 3> force(all, plbm::layout::planes);
  const bool charged = file.has_parameter("valency");
  const bool noisy = file.has_input("uniforms");
  const kernel::solute<plbm::d3q27, Real> solute{
      .density = density.view,
      .flux = flux.view,
      .diffusion = file.number("diffusion"),
      .valency = charged ? file.number("valency") : 0,
      .kT = file.number("kT"),
      .external_field = charged ? file.vector("external_field") : array::Zero(3),
      .potential = potential.view,
      .velocity = velocity.view,
      .flux_mask = flux_mask.view,
      .fixed_flux = fixed_flux.view};
  const auto compare = [&](const std::string& key, const auto& view) {
    file.compare(key, plbm::get(backend{}, view, all), rounding<Real>);
  };

  // The file's later noise comes from another generator, and its friction force records a fault.
  const std::set<int> compared = noisy ? std::set{1} : file.steps_of("density_");
  for (int step = 1; step <= *compared.rbegin(); ++step) {
    noisy ? kernel::diffusive_flux_with_noise(solute, uniforms.view)(backend{})
          : kernel::diffusive_flux(solute)(backend{});
    kernel::advective_flux(solute)(backend{});
    kernel::fix_fluxes(solute)(backend{});
    if (step == 1) {
      compare("flux", flux.view);
      compare("flux_vector", kernel::flux_vector(solute));
      kernel::friction(solute, force.view)(backend{});
      if (!noisy) compare("friction_force", force.view);
    }
    kernel::continuity(solute)(backend{});
    kernel::fix_densities(solute, density_mask.view, held.view)(backend{});
    if (compared.contains(step)) compare("density_" + std::to_string(step), density.view);
  }
}

TEMPLATE_TEST_CASE("reference/ek_noise", "", float, double) { check_solute_case<TestType>("ek_noise"); }

TEMPLATE_TEST_CASE("reference/ek_diffusion at the kernel level", "", float, double) {
  check_solute_case<TestType>("ek_diffusion");
}

TEMPLATE_TEST_CASE("reference/ek_migration at the kernel level", "", float, double) {
  check_solute_case<TestType>("ek_migration");
}

TEMPLATE_TEST_CASE("reference/ek_advection at the kernel level", "", float, double) {
  check_solute_case<TestType>("ek_advection");
}

TEMPLATE_TEST_CASE("reference/ek_boundaries at the kernel level", "", float, double) {
  check_solute_case<TestType>("ek_boundaries");
}

TEMPLATE_TEST_CASE("reference/ek_reaction at the kernel level", "", float, double) {
  const reference_case file("ek_reaction");
  const auto mask = input_of<std::uint8_t>(file, "mask");
  for (const std::string prefix : {"bulk_density_", "indexed_density_"}) {
    std::vector<owned<TestType, 1>> densities;
    std::vector<kernel::reactant<TestType>> reactants;
    for (int s = 0; s < 3; ++s) {
      densities.push_back(input_of<TestType>(file, std::string("density_") + "abc"[s]));
      reactants.push_back({densities.back().view, file.vector("stoichiometry")[s], file.vector("order")[s]});
    }
    const auto sweep = prefix[0] == 'b' ? kernel::react(file.number("rate"), reactants)
                                        : kernel::react(file.number("rate"), reactants, mask.view);
    const int steps = *file.steps_of(prefix + "a_").rbegin();
    for (int step = 0; step < steps; ++step) sweep(backend{});
    for (int s = 0; s < 3; ++s) {
      file.compare(plbm::detail::text(prefix, "abc"[s], '_', steps),
                   plbm::get(backend{}, densities[s].view, mask.view.cells()), rounding<TestType>);
    }
  }
}

TEST_CASE("kernel level/a part of a box with ghosts steps as the electrolyte does, noise included") {
  const ion_variant kind =
      ion_variants({.links = "d3q27", .precision = "float", .poisson = "fft_poisson"}).at(0);
  const ion_setup options = awkward_ions(kind, {7, 6, 5});
  const auto ions = kind.make(options);
  const plbm::species noisy = add_mixture(*ions)[3];
  ions->set(plbm::solvent_velocity, random_array(3 * ions->volume(), 0, 0.1, 9));
  ions->step(2);

  const plbm::box all = ions->bounds();
  const plbm::box part{{0, 2, 1}, {4, 6, 4}};
  const auto density = holding<float, 1>(ions->density(noisy), all, part, 1);
  const auto potential = holding<float, 1>(ions->get(plbm::potential), all, part, 1);
  const auto velocity = holding<float, 3>(ions->get(plbm::solvent_velocity), all, part, 1);
  const owned<float, 13> flux(part, plbm::layout::planes, 1);
  const kernel::solute<plbm::d3q27, float> solute{.density = density.view,
                                                  .flux = flux.view,
                                                  .diffusion = 0.002,
                                                  .valency = -1,
                                                  .kT = options.kT,
                                                  .external_field = options.external_field,
                                                  .potential = potential.view,
                                                  .velocity = velocity.view,
                                                  .noise = true,
                                                  .seed = options.seed,
                                                  .step = 2,
                                                  .species_number = 3,
                                                  .domain = all};
  kernel::diffusive_flux(solute)(backend{}, kernel::ghosts::include);
  kernel::advective_flux(solute)(backend{}, kernel::ghosts::include);
  kernel::continuity(solute)(backend{});
  ions->step(1);
  CHECK(distance(plbm::get(backend{}, density.view, part), ions->get(plbm::density_of(noisy), part)) <=
        rounding<float>);

  auto broken = solute;
  broken.flux = {flux.memory.data(), part, plbm::layout::planes};
  check_refused([&] { kernel::continuity(broken)(backend{}); }, {"view of the flux", "must cover"});
  check_refused([&] { kernel::fix_fluxes(solute)(backend{}); }, {"flux_mask is empty"});
}

TEMPLATE_TEST_CASE("flux schemes/Scharfetter and Gummel's leaves Boltzmann's distribution at rest", "", float,
                   double) {
  const plbm::scharfetter_gummel scheme;
  for (const double drop : {0.0, 1e-9, 1e-3, 0.3, 2.0, 7.0}) {
    const double bernoulli = drop == 0 ? 1 : drop / std::expm1(drop);
    for (const double sign : {1, -1}) {
      const auto psi = static_cast<TestType>(sign * drop);
      CHECK(distance(scheme.flux<TestType>(1, 0, psi), bernoulli + std::max(sign * drop, 0.0)) <=
            rounding<TestType>);
      CHECK(distance(scheme.flux<TestType>(std::exp(-std::max<double>(psi, 0)),
                                           std::exp(std::min<double>(psi, 0)), psi),
                     0) <= rounding<TestType>);
    }
  }
  for (const TestType drop : {15.0F, 40.0F, 1e3F, 1e30F})
    CHECK(distance(scheme.flux<TestType>(1, 1, drop), drop) <= rounding<TestType>);
}

}  // namespace
}  // namespace test
