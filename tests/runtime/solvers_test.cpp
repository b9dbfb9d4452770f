#include <support/each_electrolyte.hpp>
#include <support/each_variant.hpp>

#include <stdexcept>
#include <utility>

// All other tests reach their solvers through `make_fluid` and `make_electrolyte` too.

namespace test {
namespace {

TEST_CASE("runtime/the constants of another policy are refused") {
  const variant kind = variants({.stencil = "d3q19", .collision = "trt"}).at(0);
  check_refused(
      [&] {
        kind.maker({.cells = {2, 2, 2}, .viscosity = 0.1, .collision = plbm::mrt{}}, {});
      },
      {"'collision'", "trt"});
  const ion_variant ions = ion_variants({.poisson = "fft_poisson"}).at(0);
  check_refused(
      [&] {
        ions.maker({.cells = {2, 2, 2}, .poisson = plbm::iterative_poisson{}}, {});
      },
      {"'poisson'", "fft_poisson"});
}

TEST_CASE("runtime/a value is checked against its quantity's size") {
  const auto fluid = variants({.stencil = "d3q19"}).at(0).make({.cells = {2, 2, 2}, .viscosity = 0.1});
  const any_writable chosen = plbm::velocity;
  fluid->fill(chosen, {0.01, 0.02, 0.03});
  check_refused([&] { fluid->fill(chosen, 0.5); }, {"3"});
  CHECK(distance(fluid->get(plbm::velocity, plbm::cell{1, 0, 1}), Eigen::Vector3d(0.01, 0.02, 0.03)) < 1e-7);
}

TEST_CASE("runtime/a solver that has been moved from throws") {
  const auto fluid = variants({.stencil = "d3q19"}).at(0).make({.cells = {2, 2, 2}, .viscosity = 0.1});
  const auto ions = ion_variants().at(0).make({.cells = {2, 2, 2}});
  tested_fluid new_fluid = std::move(*fluid);
  tested_ions new_ions = std::move(*ions);
  check_refused<std::logic_error>([&] { fluid->step(); }, {"moved from"});
  check_refused<std::logic_error>([&] { ions->step(); }, {"moved from"});
  plbm::step(new_fluid, new_ions, 2);
  CHECK(new_fluid.steps() == 2);
}

}  // namespace
}  // namespace test
