// Each C++ block of the manual is a run of lines from this file, an example or a test. `structure_test.py`
// compares them.

#include <polylbm/dispatch.hpp>
#include <polylbm/mpi.hpp>
#include <polylbm/runtime.hpp>

#include <string_view>

// README.md

#include <polylbm/polylbm.hpp>

#include <iostream>

namespace plbm = polylbm;

int main() {
  // A fourth argument, plbm::gpu, moves it to CUDA.
  plbm::fluid<plbm::d3q19, float, plbm::trt> fluid(
      {.cells = {32, 32, 32}, .viscosity = 0.5, .body_force = {1e-6, 0, 0}});
  auto ball = fluid.add_wall(plbm::sphere{.center = {16, 16, 16}, .radius = 9.9});
  fluid.step(1500);

  std::cout << "drag: " << fluid.force_on(ball).x() << '\n';
  plbm::write_vtk("flow.vti", {{fluid, plbm::velocity}});
}

namespace manual {

using plain_fluid = plbm::fluid<plbm::d3q19, float, plbm::trt>;

// docs/storage.md

using moment_fluid = plbm::fluid<plbm::d3q19, float, plbm::regularized, plbm::cpu, plbm::store_moments>;
static_assert(sizeof(moment_fluid) > 0);

// docs/getting-started.md

void add_walls(plain_fluid& fluid) {
  fluid.add_wall(plbm::plane{.point = {0, 1, 0}, .normal = {0, 1, 0}});
  fluid.add_wall(plbm::plane{.point = {0, 31, 0}, .normal = {0, -1, 0}}, {0.01, 0, 0});  // it slides along x
}

void read_and_write(plain_fluid& fluid) {
  Eigen::Vector3d u = fluid.get(plbm::velocity, plbm::cell{1, 2, 3});
  Eigen::VectorXd slab = fluid.get(plbm::density, plbm::box{{0, 0, 0}, {32, 32, 1}});
  Eigen::MatrixX3d rows = plbm::profile(fluid, plbm::velocity, plbm::axis::y);
  double mass = fluid.sum(plbm::density);
  fluid.set(plbm::velocity, [](const Eigen::Vector3d& at) { return plbm::vector3{3e-4 * at.y(), 0, 0}; });
  std::cout << u << slab << rows << mass;
}

void run_until_steady(plain_fluid& fluid) {
  const auto flow = [&] { return fluid.sum(plbm::momentum_density).x(); };
  plbm::simulate(fluid, {.last_step = 100000, .until = plbm::steady_state{flow, 1e-5}});
}

void couple_beads() {
  plbm::fluid<plbm::d3q19, float, plbm::thermal<plbm::trt>> warm(
      {.cells = {15, 15, 15}, .viscosity = 0.1, .kT = 1e-4, .seed = 1});
  Eigen::Matrix3Xd r = 15 * Eigen::Matrix3Xd::Random(3, 100);
  Eigen::Matrix3Xd v = Eigen::Matrix3Xd::Zero(3, 100);
  for (int step = 0; step < 1000; ++step) {
    Eigen::Matrix3Xd f = Eigen::Matrix3Xd::Zero(3, 100);  // your own forces go here
    plbm::couple(warm, {.positions = r, .velocities = v, .forces = f, .friction = 0.1});
    v += f / 10;  // the mass
    r += v;
    warm.step();
  }
}

void add_salt(plain_fluid& fluid) {
  plbm::electrolyte<> ions(
      {.cells = fluid.cells(), .kT = 0.01, .permittivity = 100, .external_field = {1e-4, 0, 0}});
  ions.add_species({.name = "Na+", .diffusion = 0.1, .valency = 1, .density = 0.03});
  ions.add_species({.name = "Cl-", .diffusion = 0.1, .valency = -1, .density = 0.03});
  plbm::step(fluid, ions, 100);
  std::cout << "current: " << ions.current(plbm::axis::x, 0) << '\n';
}

// docs/parameters.md

void assess_salt_water() {
  const auto scale = plbm::units::si(1e-9, 5e-11, 2e5);
  const double salt = 10 * plbm::si::avogadro;
  std::cout << plbm::assess(scale, {.viscosity = 5e-9,
                                    .speed = 0.1,
                                    .kT = 298.15 * plbm::si::boltzmann,
                                    .permittivity = 78.4 * plbm::si::vacuum_permittivity,
                                    .species = {{"K+", 2e-9, 1, salt}, {"Cl-", 2e-9, -1, salt}}});
}

// docs/units.md

void convert(const plain_fluid& fluid, plbm::wall ball, const plbm::electrolyte<>& ions) {
  const auto scale = plbm::units::si(1e-9, 6e-11, 4.45e5);       // cell size, time step, density
  const plbm::extents cells = scale.cells(26e-9, 12e-9, 12e-9);  // each must be a whole number of cells
  const double kT = scale.to_lattice(plbm::dim::energy, 298.15 * plbm::si::boltzmann);
  const Eigen::Vector3d drag = scale.from_lattice(plbm::dim::force, fluid.force_on(ball));
  const Eigen::VectorXd volts = scale.from_lattice(plbm::potential, ions.get(plbm::potential));
  std::cout << cells << kT << drag << volts;
}

// docs/clusters.md

void split() {
  plbm::fluid<plbm::d3q19, float, plbm::trt> fluid({.cells = {18, 24, 30}, .viscosity = 0.5}, MPI_COMM_WORLD);
}

// docs/boundaries.md

void open_channel(plain_fluid& fluid, plbm::vector3 (&parabola)(const Eigen::Vector3d&)) {
  fluid.add_wall(plbm::plane{.point = {0, 1, 0}, .normal = {0, 1, 0}}, plbm::slip{.length = 4});
  auto post = fluid.add_wall(plbm::smooth{plbm::cylinder{.center = {41, 41, 0}, .radius = 10}});
  auto in = fluid.add_opening(plbm::plane{{1, 0, 0}, {1, 0, 0}}, plbm::inflow{parabola});
  auto out = fluid.add_opening(plbm::plane{{441, 0, 0}, {-1, 0, 0}}, plbm::outflow{});
  fluid.step(10000);
  std::cout << fluid.flow_through(in) + fluid.flow_through(out) << ' ' << fluid.force_on(post).x() << '\n';
}

// docs/output.md

void average_over_time(plain_fluid& fluid) {
  plbm::time_average flow(fluid, plbm::velocity);
  plbm::simulate(fluid, {.last_step = 10000, .tasks = {{10, [&] { flow.sample(); }}}});
  std::cout << flow.mean(plbm::cell{1, 2, 3}) << '\n';
  plbm::write_vtk("wake.vti", {flow.mean_field(), flow.variance_field()});
}

// docs/policies.md

template <class Stencil, class Precision>
void run() {}

void choose(std::string_view stencil_name, std::string_view precision_name) {
  plbm::dispatch([&]<class Stencil, class Precision>() { run<Stencil, Precision>(); },
                 plbm::choice(plbm::stencils, stencil_name), plbm::choice(plbm::precisions, precision_name));
}

// docs/policies.md. It is a template that nothing uses, since it would compile 24 fluids.

template <class Name>
plbm::any_fluid make_by_name(const Name& stencil_name, const Name& precision_name) {
  plbm::any_fluid fluid =
      plbm::make_fluid({.cells = {32, 32, 32}, .viscosity = 0.1}, plbm::choice(plbm::stencils, stencil_name),
                       plbm::choice(plbm::precisions, precision_name), plbm::choice(plbm::collisions, "trt"));
  return fluid;
}

}  // namespace manual
