#include <support/each_electrolyte.hpp>
#include <support/warnings.hpp>

#include <cstdint>
#include <stdexcept>
#include <vector>

namespace test {
namespace {

struct small_mixture {
  ion_variant kind = ion_variants({.links = "d3q27", .poisson = "iterative_poisson"}).at(0);
  std::unique_ptr<tested_fluid> fluid = kind.solvent(true).make({.cells = {6, 6, 6}, .viscosity = 0.1});
  std::unique_ptr<tested_ions> ions = kind.make({.cells = {6, 6, 6}, .kT = 0.01, .permittivity = 100});
  warning_trap warnings;
};

TEST_CASE_METHOD(small_mixture, "warnings/a shape that covers no cell, once for each solver") {
  fluid->add_wall(plbm::sphere{{3, 3, 3}, 1});
  warnings.check({});
  fluid->add_wall(plbm::sphere{{1e-6, 1e-6, 1e-6}, 5e-7});
  fluid->add_wall(plbm::sphere{{2e-6, 1e-6, 1e-6}, 5e-7});
  warnings.check({"a sphere", "covers no cell", "in cells"});
  ions->add_boundary(plbm::plane{{0.5, 0, 0}, {1, 0, 0}}, plbm::no_flux{});
  warnings.check({"a plane", "covers no cell"});
}

TEST_CASE_METHOD(small_mixture, "warnings/walls that leave no fluid") {
  fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}});
  fluid->step(1);
  warnings.check({});
  fluid->add_wall(plbm::plane{{0, 1, 0}, {0, -1, 0}});
  fluid->step(1);
  warnings.check({"no fluid is left", "normal"});
}

TEST_CASE_METHOD(small_mixture, "warnings/a handler may throw, and the call has then changed nothing") {
  plbm::on_warning([](std::string_view message) { throw std::runtime_error(std::string(message)); });
  check_refused<std::runtime_error>([&] { fluid->add_wall(plbm::sphere{}); }, {"covers no cell"});
  CHECK(fluid->add_wall(plbm::sphere{{3, 3, 3}, 1}).id == 1);
}

TEST_CASE_METHOD(small_mixture, "warnings/numerical diffusion above a fifth of D") {
  ions->add_species({.name = "dye", .diffusion = 0.05, .density = 0.1});
  ions->add_species({.name = "still", .diffusion = 1e-4, .advection = false});
  fluid->fill(plbm::velocity, {0.019, 0, 0});
  plbm::step(*fluid, *ions, 5);
  warnings.check({});
  fluid->fill(plbm::velocity, {0.021, 0, 0});
  plbm::step(*fluid, *ions, 12);
  warnings.check({"'dye'", "numerical diffusion", "smaller cells"});
}

TEST_CASE_METHOD(small_mixture, "warnings/a pressure of the species above 200 times nu D") {
  const plbm::species salt = ions->add_species({.name = "salt", .diffusion = 1e-3, .density = 1.9});
  plbm::step(*fluid, *ions, 0);
  warnings.check({});
  ions->fill(plbm::density_of(salt), 2.1);
  plbm::step(*fluid, *ions, 0);
  warnings.check({"210 times", "friction"});
}

TEST_CASE_METHOD(small_mixture, "warnings/negative ids are refused, and repeated ones are named") {
  fluid->set_kT(1e-5);
  const Eigen::Matrix3Xd positions = by_cell(random_array(9, 3, 3, 1), 3);
  Eigen::Matrix3Xd forces = Eigen::Matrix3Xd::Zero(3, 3);
  const auto couple = [&](const auto& ids) { plbm::couple(*fluid, {positions, positions, forces, 0.1, ids}); };
  couple(std::vector<int>{4, 7, 4});
  warnings.check({"id 4", "same noise"});
  const Eigen::Matrix3Xd before = forces;
  const array queued = fluid->get(plbm::queued_force);
  check_refused([&] { couple(std::vector<int>{4, -7, 5}); }, {"id of particle 1", "negative"});
  check_refused([&] { couple(std::vector<std::int64_t>{4, 7, -1}); }, {"id of particle 2", "negative"});
  CHECK((forces == before && fluid->get(plbm::queued_force) == queued));
  CHECK_NOTHROW(couple(std::vector<std::uint32_t>{4, 7, 0xF0000000}));
}

TEST_CASE_METHOD(small_mixture, "warnings/a total charge with no wetted face is refused at the step") {
  const auto check_stuck = [&](plbm::boundary dry) {
    check_refused([&] { ions->step(); }, {"boundary", "total charge of 5", "wetted"});
    check_refused([&] { plbm::step(*fluid, *ions); }, {"total charge of 5"});
    CHECK((fluid->steps() == 0 && ions->steps() == 0));
    ions->remove_boundary(dry);
  };
  check_stuck(ions->add_boundary(plbm::sphere{}, plbm::surface_charge{.total = 5}));
  const plbm::boundary outer = ions->add_boundary(plbm::sphere{{3, 3, 3}, 2.5}, plbm::no_flux{});
  const plbm::boundary inner = ions->add_boundary(plbm::sphere{{3, 3, 3}, 1}, plbm::surface_charge{.total = 5});
  check_stuck(outer);
  ions->step();
  CHECK(distance(ions->charge_on(inner), 5) <= kind.rounding());
}

}  // namespace
}  // namespace test
