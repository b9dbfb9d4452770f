#include <support/ranks.hpp>
#include <support/warnings.hpp>

#include <polylbm/ek/electrolyte.hpp>

#include <limits>
#include <stdexcept>
#include <string>

// Each refusal is checked on every rank, and a collective call after it shows that the ranks are still in step.

namespace test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

double on_last_rank(double odd, double usual) { return is_last_rank() ? odd : usual; }
std::string last_rank() { return "rank " + std::to_string(everyone().size() - 1); }

std::unique_ptr<tested_fluid> split_fluid() {
  return random_fluid(plain_kind().on(everyone()), {.cells = {9, 8, 10}, .viscosity = 0.1});
}

TEST_CASE("mpi/a split that the box cannot hold is refused") {
  const auto make = [](plbm::extents cells, const plbm::communicator& ranks) {
    return [=] { plain_kind().on(ranks).make({.cells = cells, .viscosity = 0.1}); };
  };
  const int size = everyone().size();
  check_refused(make({size - 1, 1, 1}, everyone()), {"cannot hold", "ranks"});
  check_refused(make({1, 9, 9}, {all_ranks(), {.split = plbm::extents{size, 1, 1}}}),
                {"the split is", "1 x 9 x 9"});
  check_refused(make({9, 9, 9}, {all_ranks(), {.split = plbm::extents{1, 1, 9}}}), {"number of ranks"});
  check_refused(
      make({9, 9, 9}, {all_ranks(), {.split = is_last_rank() ? plbm::extents{size} : plbm::extents{1, size}}}),
      {"ranks differ", "split"});
  check_refused<std::bad_alloc>(make({1 << 14, 1 << 14, 1 << 14}, everyone()), {"cannot allocate"});
  check_refused([] { plbm::communicator{MPI_COMM_NULL}; }, {"MPI_COMM_NULL"});
}

TEST_CASE("mpi/options and calls that differ between ranks are refused") {
  const variant kind = variants({.stencil = "d3q19", .collision = "mrt"}).at(0).on(everyone());
  check_refused(
      [&] {
        kind.make({.cells = {9, 8, 10}, .viscosity = on_last_rank(0.2, 0.1)});
      },
      {"ranks differ", "viscosity 0.1", last_rank(), "viscosity 0.2"});
  check_refused(
      [&] {
        kind.make({.cells = {9, 8, 10}, .viscosity = on_last_rank(-1, 0.1)});
      },
      {"viscosity -1"});
  check_refused(
      [&] {
        kind.make({.cells = {9, 8, 10}, .viscosity = 1, .collision = {on_last_rank(1, 0)}});
      },
      {"mrt/bulk_rate 1"});

  const auto fluid = split_fluid();
  const array before = fluid->get(plbm::populations);
  check_refused([&] { fluid->step(is_last_rank() ? 2 : 1); }, {"step 1", "step 2"});
  check_refused([&] { is_last_rank() ? fluid->check() : fluid->step(1); }, {"step 1", "check"});
  check_refused([&] { fluid->set_viscosity(on_last_rank(0.2, 0.1)); }, {"set_viscosity 0.2"});
  plbm::fluid<plbm::d2q9, float, plbm::bgk> plain({.cells = {9, 8}, .viscosity = 0.1}, everyone());
  check_refused([&] { plain.add_wall(plbm::sphere{{4, 4, 0}, on_last_rank(3, 2)}); }, {"radius 3"});
  check_refused([&] { fluid->set_shear({}, plbm::steady_shear{on_last_rank(0.01, 0)}); }, {"velocity 0.01"});
  check_refused([&] { (void)fluid->get(plbm::density, fluid->local_bounds()); }, {"get density in"});
  fluid->set_shear({}, [](double time) { return plbm::shear_state{on_last_rank(time, 0), 0}; });
  check_refused([&] { fluid->step(1); }, {"offset 1"});
  CHECK(fluid->get(plbm::populations) == before);

  const ion_variant ion_type = ion_kind("iterative_poisson").on(everyone());
  check_refused(
      [&] {
        ion_type.make({.cells = {9, 8, 10}, .poisson = {.most_iterations = is_last_rank() ? 7 : 9}});
      },
      {"most_iterations 7"});
  const auto ions = ion_type.make({.cells = {9, 8, 10}, .kT = 1, .permittivity = 1});
  check_refused([&] { ions->add_species({.name = "a", .diffusion = on_last_rank(0.1, 0)}); },
                {"diffusion 0.1"});
  check_refused(
      [&] {
        ions->add_boundary(plbm::sphere{{}, 2}, plbm::electrode{on_last_rank(1, 2)});
      },
      {"ranks differ"});
  const auto whole = ion_kind("iterative_poisson").solvent().make({.cells = {9, 8, 10}, .viscosity = 0.1});
  check_refused([&] { plbm::step(*whole, *ions, 1); }, {"split differently"});
}

TEST_CASE("mpi/what one rank finds in its cells throws on all, and changes none") {
  const auto fluid = split_fluid();
  const array before = fluid->get(plbm::populations);
  array densities = array::Ones(fluid->bounds().volume());
  densities.tail(1)[0] = -1;
  check_refused([&] { fluid->set(plbm::density, densities); }, {"(8, 7, 9)", "greater than 0", last_rank()});
  check_refused<std::out_of_range>(
      [&] {
        fluid->set(plbm::density, plbm::cell{is_last_rank() ? 9 : 0, 0, 0}, flat(1.0));
      },
      {"outside"});
  check_refused(
      [&] {
        fluid->add_wall(plbm::cuboid{{1, 1, 1}, {9, 8, 10}}, [](const Eigen::Vector3d& at) {
          return plbm::vector3{at.minCoeff() > 7 && at.z() > 9 ? not_a_number : 0, 0, 0};
        });
      },
      {"wall's velocity", "finite"});
  fluid->set_shear({}, plbm::shear_state{});
  check_refused([&] { fluid->add_wall(plbm::cuboid{{8, 7, 9}, {9, 8, 10}}); }, {"shear plane"});
  CHECK(fluid->sum(plbm::is_wall)[0] == 0);
  CHECK(fluid->get(plbm::populations) == before);

  fluid->set(plbm::velocity, plbm::cell{8, 7, 9}, Eigen::Vector3d{0.9, 0, 0});
  check_refused<std::runtime_error>([&] { fluid->check(); }, {"blown up", "(8, 7, 9)"});
}

TEST_CASE("mpi/a bad particle on one rank throws on all, and moves nothing") {
  const auto fluid = split_fluid();
  const Eigen::Matrix3Xd good = by_cell(random_array(3 * 5, 4, 4, everyone().rank()), 3);
  Eigen::Matrix3Xd bad = good;
  bad(1, 3) = on_last_rank(not_a_number, 1);
  Eigen::Matrix3Xd forces = 0 * good;
  const array ragged = array::Zero(is_last_rank() ? 14 : 15);
  const Eigen::Matrix3Xd too_few = good.leftCols(is_last_rank() ? 4 : 5);

  check_refused(
      [&] {
        plbm::couple(*fluid, {bad, good, forces, 0.1}, {});
      },
      {"position of particle 3", last_rank()});
  check_refused(
      [&] {
        plbm::couple(*fluid, {good, bad, forces, 0.1}, {});
      },
      {"force on particle 3", last_rank()});
  check_refused(
      [&] {
        plbm::couple(*fluid, {good, good, forces, on_last_rank(-1, 1)}, {});
      },
      {"friction is -1"});
  check_refused([&] { plbm::couple(*fluid, {good, too_few, forces, 0.1}, {}); }, {"4 velocities"});
  check_refused([&] { plbm::couple(*fluid, {ragged, good, forces, 0.1}, {}); }, {"14 values"});
  check_refused([&] { fluid->spread(good, bad, {}); }, {"force on particle 3"});
  check_refused([&] { (void)fluid->velocity_at(bad, {}); }, {"position of particle 3"});
  check_refused([&] { fluid->spread(good, good, {.substeps = is_last_rank() ? 2 : 1}); }, {"substeps 2"});
  CHECK(forces.isZero(0));
  CHECK(fluid->get(plbm::queued_force).isZero(0));
  fluid->spread(good, Eigen::Matrix3Xd::Constant(3, 5, 0.01), {});
  CHECK(distance(fluid->sum(plbm::queued_force), array::Constant(3, 0.05 * everyone().size())) < 1e-6);

  const auto ions = ion_kind("fft_poisson").on(everyone()).make({.cells = {9, 8, 10}, .permittivity = 1});
  check_refused([&] { ions->place_charges(good, bad.row(1), {}); }, {"charge of particle 3"});
  check_refused([&] { ions->place_charges(bad, good.row(1), {}); }, {"position of particle 3"});
  CHECK(ions->get(plbm::charge_density).isZero(0));
}

TEST_CASE("mpi/the ions' limits and failures throw on all ranks") {
  const auto ions =
      ion_kind("iterative_poisson")
          .on(everyone())
          .make({.cells = {9, 8, 10}, .kT = 1, .permittivity = 1, .poisson = {.most_iterations = 1}});
  const plbm::species ion = ions->add_species({.name = "ion", .diffusion = 0.1, .valency = 1});
  ions->set(plbm::density_of(ion), {{8, 7, 9}, {9, 8, 10}}, flat(100.0));
  check_refused([&] { ions->step(1); }, {"Debye length", "(8, 7, 9)"});
  check_refused<std::runtime_error>([&] { (void)ions->get(plbm::potential); }, {"not converged"});
  CHECK(ions->amount(ion) == 100);
}

struct whole_box_poisson {
  struct idle {
    void solve(const plbm::poisson_problem<float>& /*problem*/) {}
  };
  static idle solver(plbm::cpu /*backend*/, const plbm::poisson_problem<float>& /*problem*/) { return {}; }
};

TEST_CASE("mpi/a user's Poisson solver is refused") {
  using ions = plbm::electrolyte<plbm::d3q7, float, plbm::central, whole_box_poisson>;
  check_refused([] { ions({.cells = {8, 8, 8}}, all_ranks()); }, {"one rank only"});
}

TEST_CASE("mpi/a warning comes from the first rank, about what all ranks have together") {
  warning_trap warnings;
  const auto check_warned = [&](std::string_view fragment) {
    everyone().rank() == 0 ? warnings.check({fragment}) : warnings.check({});
  };
  const auto fluid = variants({"d3q19", "float", "mrt", true})
                         .at(0)
                         .on(everyone())
                         .make({.cells = {8, 8, 8}, .viscosity = 0.1, .kT = 1e-5});
  fluid->add_wall(plbm::cuboid{{5, 5, 5}, {6, 6, 6}}, {0.01, 0, 0});
  fluid->step();
  warnings.check({});
  fluid->add_wall(plbm::sphere{});
  check_warned("covers no cell");

  const Eigen::Matrix3Xd position = Eigen::Matrix3Xd::Ones(3, 1);
  Eigen::Matrix3Xd force = position;
  const std::vector<int> id{0};
  plbm::couple(*fluid, {position, position, force, 0.1, id});
  check_warned("id 0");

  fluid->add_wall(plbm::cuboid{{0, 0, 1}, {8, 8, 2}});
  fluid->add_wall(plbm::cuboid{{0, 0, 2}, {8, 8, 3}}, {0, 0, 0.02});
  fluid->step(70);
  check_warned("wall 4");
  check_refused<std::runtime_error>([&] { fluid->check(); }, {"wall 4"});

  fluid->add_opening(plbm::cuboid{{0, 0, 7}, {8, 8, 8}}, plbm::fixed_pressure{});
  fluid->add_opening(plbm::cuboid{{0, 0, 2}, {8, 8, 3}}, plbm::inflow{{0, 0, 0.01}});
  fluid->step();
  warnings.check({});
  fluid->add_wall(plbm::cuboid{{0, 0, 4}, {8, 8, 5}});
  fluid->step();
  check_warned("no way out from cell (0, 0, 3)");
  fluid->add_wall(plbm::cuboid{{0, 0, 0}, {8, 8, 8}});
  fluid->step();
  check_warned("no fluid is left");
}

}  // namespace
}  // namespace test
