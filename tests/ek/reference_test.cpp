#include <support/each_electrolyte.hpp>
#include <support/reference_case.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace test {
namespace {

std::vector<std::uint8_t> voxels_of(const array& mask) { return {mask.begin(), mask.end()}; }

template <int Size>
auto looked_up(const array& values, const plbm::box& cells) {
  return [=](const Eigen::Vector3d& position) -> plbm::values<Size> {
    const Eigen::Vector3i at = position.cast<int>();
    return values.segment<Size>(Size * plbm::detail::flat_index(cells, {at.x(), at.y(), at.z()}));
  };
}

/// Calls `compare(suffix)` after each number of steps that the file has under this prefix.
template <class Step, class Compare>
void at_each_record(const reference_case& file, const std::string& prefix, const Step& step,
                    const Compare& compare) {
  int done = 0;
  for (const int steps : file.steps_of(prefix)) {
    step(steps - done);
    done = steps;
    compare('_' + std::to_string(steps));
  }
}

std::unique_ptr<tested_ions> lone_species(const ion_variant& kind, const reference_case& file) {
  auto ions = kind.make({.cells = file.cells(), .kT = file.number("kT")});
  const bool charged = file.has_parameter("valency");
  const plbm::species solute = ions->add_species({.name = "solute",
                                                  .diffusion = file.number("diffusion"),
                                                  .valency = charged ? file.number("valency") : 0});
  if (charged) ions->set_external_field(file.vector("external_field"));
  if (file.has_input("potential")) ions->set(plbm::potential, file.input("potential"));
  if (file.has_input("velocity")) ions->set(plbm::solvent_velocity, file.input("velocity"));
  if (file.has_input("flux_mask")) {
    ions->add_boundary(plbm::voxel_mask{voxels_of(file.input("flux_mask"))},
                       plbm::fixed_flux{solute, looked_up<3>(file.input("flux_value"), ions->bounds())});
    ions->add_boundary(plbm::voxel_mask{voxels_of(file.input("density_mask"))},
                       plbm::fixed_density{solute, looked_up<1>(file.input("density_value"), ions->bounds())});
  }
  ions->set(plbm::density_of(solute), file.input("density"));
  return ions;
}

void check_lone_species(const std::string& name) {
  const reference_case file(name);
  constexpr plbm::species solute{1};
  for_each_electrolyte({.poisson = "no_poisson"}, [&](const ion_variant& kind) {
    const auto ions = lone_species(kind, file);
    file.compare("flux", ions->get(plbm::link_fluxes_of(solute)), kind.rounding());
    file.compare("flux_vector", ions->get(plbm::flux_of(solute)), kind.rounding());
    at_each_record(
        file, "density_", [&](int steps) { ions->step(steps); },
        [&](const std::string& k) { file.compare("density" + k, ions->density(solute), kind.rounding()); });

    // Heavy enough for the file's osmotic pressure.
    const auto fluid = kind.solvent().make({.cells = file.cells(), .viscosity = 0.1, .density = 1000});
    plbm::step(*fluid, *lone_species(kind, file));
    file.compare("friction_force", fluid->get(plbm::queued_force), kind.rounding());
  });
}

TEST_CASE("reference/ek_diffusion") { check_lone_species("ek_diffusion"); }
TEST_CASE("reference/ek_migration") { check_lone_species("ek_migration"); }
TEST_CASE("reference/ek_advection") { check_lone_species("ek_advection"); }
TEST_CASE("reference/ek_boundaries") { check_lone_species("ek_boundaries"); }

const std::string& letter(int s) {
  static const std::vector<std::string> letters{"a", "b", "c"};
  return letters.at(s);
}

TEST_CASE("reference/ek_poisson") {
  const reference_case file("ek_poisson");
  for_each_solver([&](const ion_variant& kind) {
    const auto ions = kind.make(
        {.cells = file.cells(), .kT = 1, .permittivity = file.number("permittivity"), .poisson = kind.exact()});
    for (int s = 0; s < 2; ++s)
      ions->add_species({.name = letter(s), .valency = file.vector("valency")[s]},
                        file.input("density_" + letter(s)));
    file.compare("potential", ions->get(plbm::potential), kind.rounding());
  });
}

TEST_CASE("reference/ek_reaction") {
  const reference_case file("ek_reaction");
  for_each_electrolyte({.poisson = "no_poisson"}, [&](const ion_variant& kind) {
    for (const std::string prefix : {"bulk_density_", "indexed_density_"}) {
      const auto ions = kind.make({.cells = file.cells()});
      plbm::reaction given{file.number("rate")};
      for (int s = 0; s < 3; ++s) {
        given.reactants.push_back({ions->add_species({.name = letter(s)}, file.input("density_" + letter(s))),
                                   file.vector("stoichiometry")[s], file.vector("order")[s]});
      }
      prefix[0] == 'b' ? ions->add_reaction(given)
                       : ions->add_reaction(given, plbm::voxel_mask{voxels_of(file.input("mask"))});
      at_each_record(
          file, prefix + "a_", [&](int steps) { ions->step(steps); },
          [&](const std::string& k) {
            for (int s = 0; s < 3; ++s)
              file.compare(plbm::detail::text(prefix, letter(s), k), ions->density(given.reactants[s].of),
                           kind.rounding());
          });
    }
  });
}

void check_coupled(const std::string& name) {
  const reference_case file(name);
  for_each_solver([&](const ion_variant& kind) {
    if (kind.second_order()) return;  // which ESPResSo does not have
    const auto fluid = kind.solvent().make({.cells = file.cells(),
                                            .viscosity = file.number("viscosity"),
                                            .body_force = file.vector("external_force")});
    fluid->set(plbm::populations, file.input("f"));
    const auto ions = kind.make({.cells = file.cells(),
                                 .kT = file.number("kT"),
                                 .permittivity = file.number("permittivity"),
                                 .external_field = file.vector("external_field"),
                                 .poisson = kind.exact()});
    for (int s = 0; s < 2; ++s) {
      ions->add_species({.name = letter(s),
                         .diffusion = file.vector("diffusion")[s],
                         .valency = file.vector("valency")[s],
                         .friction = file.vector("friction")[s] != 0},
                        file.input("density_" + letter(s)));
    }
    array last_used;  // the file has the potential that a step used, and not the one that follows from it
    const auto step = [&](int steps) {
      plbm::step(*fluid, *ions, steps - 1);
      last_used = ions->get(plbm::potential);
      plbm::step(*fluid, *ions, 1);
    };
    at_each_record(file, "potential_", step, [&](const std::string& k) {
      for (int s = 0; s < 2; ++s)
        file.compare("density_" + letter(s) + k, ions->density({s + 1}), kind.rounding());
      file.compare("potential" + k, last_used, kind.rounding());
      file.compare("velocity" + k, fluid->get(plbm::velocity), kind.rounding());
      file.compare("queued_force" + k, fluid->get(plbm::queued_force), kind.rounding());
    });
    file.compare("f_" + std::to_string(ions->steps()), fluid->get(plbm::populations), kind.rounding());
  });
}

TEST_CASE("reference/ek_coupled") { check_coupled("ek_coupled"); }
TEST_CASE("reference/ek_coupled_planar") { check_coupled("ek_coupled_planar"); }

}  // namespace
}  // namespace test
