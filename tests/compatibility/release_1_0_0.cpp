// A program against the public names of release 1.0.0, with policies as its users wrote them. It is never
// edited: if it stops compiling or fails, mend the library.

#include <polylbm/checkpoint.hpp>
#include <polylbm/dispatch.hpp>
#include <polylbm/fft.hpp>
#include <polylbm/mpi.hpp>
#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace plbm = polylbm;
namespace kernel = polylbm::kernel;

namespace {

void expect(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

bool near(double found, double expected) { return std::abs(found - expected) < 1e-5; }

struct own_stencil {
  static constexpr const char* name = "own";
  static constexpr int velocities[3][3] = {{0, 0, 0}, {1, 0, 0}, {-1, 0, 0}};
  static constexpr double weights[3] = {2.0 / 3, 1.0 / 6, 1.0 / 6};
};

struct own_precision {
  using storage_type = float;
  using compute_type = double;

  POLYLBM_HOST_DEVICE static double load(float stored) { return stored; }
  POLYLBM_HOST_DEVICE static float store(double value) { return static_cast<float>(value); }
  POLYLBM_HOST_DEVICE static float store(double value, double /*dither*/) { return store(value); }
};

/// It branches on its values.
struct own_rates {
  double height = 2;

  template <class Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE plbm::four_rates<Real> rates(const plbm::cell_state<Real>& cell) const {
    const plbm::tensor<Real>& stress = cell.stress;
    const plbm::two_rates<Real> usual{.even = plbm::rate_for(cell.viscosity), .odd = 1};
    if (cell.position[1] > height && cell.step > 2 && plbm::trace(stress) + stress(0, 1) < cell.density)
      return {.shear = usual.even, .bulk = 1, .odd = usual.odd, .even = 1};
    return {usual.even, usual.even, 1, std::sqrt(1 + 0 * dot(stress, stress))};
  }

  void validate() const { expect(height > 0, "the height"); }
};

/// It is no template in its number.
struct own_general {
  static constexpr bool on_deviations = true;

  template <class S>
  POLYLBM_HOST_DEVICE void collide(const plbm::cell_state<double>& cell,
                                   plbm::distribution<S, double>& f) const {
    const plbm::vec<double> push = (cell.momentum + 0.5 * cell.force) - 0.0 * cell.velocity;
    plbm::for_each_direction<S>([&](int i) {
      double along = 0;
      plbm::unrolled<plbm::dimensions<S>>(
          [&](int a) { along -= plbm::velocity_of<S>(plbm::opposite_of<S>(i))[a] * push[a]; });
      f[i] = plbm::weight_of<S, double>(i) * (cell.excess_density + 0 * cell.reference_density + 3 * along);
    });
  }
};

struct own_quantity {
  static constexpr const char* name = "twice";
  static constexpr plbm::dimension powers = plbm::dim::density;

  template <class Cell>
  [[nodiscard]] POLYLBM_HOST_DEVICE plbm::vec<double, 2> read(const Cell& cell) const {
    return {2 * cell.state().density, cell.populations()[0]};
  }
};

struct own_scheme {
  double factor = 1;

  template <class Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE Real flux(Real from, Real to, Real drop) const {
    return from - to + static_cast<Real>(factor) * drop * (drop > 0 ? from : to);
  }
};

struct own_poisson {
  struct made {
    plbm::cpu where;

    void solve(const plbm::poisson_problem<float>& problem) const {
      plbm::fill(where, problem.potential, plbm::sum(where, problem.charge) / problem.permittivity);
    }
    [[nodiscard]] static int iterations() { return 7; }
    [[nodiscard]] static std::size_t bytes() { return std::size_t{1} << 40U; }
  };

  [[nodiscard]] static made solver(plbm::cpu where, const plbm::poisson_problem<float>& /*problem*/) {
    return {where};
  }
};

static_assert(plbm::stencil<own_stencil> && plbm::precision<own_precision> && plbm::backend<plbm::cpu>);
static_assert(plbm::precision<plbm::mixed<plbm::float16, float>> &&
              plbm::precision<plbm::mixed<float, double>>);
static_assert(plbm::rate_collision<own_rates, float> &&
              plbm::general_collision<own_general, plbm::d2q9, double>);
static_assert(plbm::collision_for<plbm::thermal<plbm::regularized>, plbm::d3q27, float>);
static_assert(plbm::collision_for<plbm::bgk, plbm::d3q19, float> && plbm::directions<plbm::d3q19> == 19);
static_assert(plbm::link_stencil<plbm::d3q7> && plbm::links<plbm::d3q27> == 13);
static_assert(plbm::flux_scheme_for<own_scheme, float> &&
              plbm::flux_scheme_for<plbm::scharfetter_gummel, double>);
static_assert(plbm::poisson_for<own_poisson, float, plbm::cpu> &&
              plbm::poisson_for<plbm::fft_poisson, float, plbm::cpu>);
static_assert(plbm::shape<plbm::complement<plbm::cylinder>> &&
              plbm::shape_function<bool (*)(const Eigen::Vector3d&)>);
static_assert(plbm::shear_protocol<plbm::steady_shear> && plbm::restorable<plbm::checkpoint>);
static_assert(plbm::readable_view<plbm::field_view<const float>> &&
              plbm::writable_view<plbm::field_view<float, 3>>);
static_assert(plbm::vec_like<plbm::tensor<float>> && plbm::named_policy<own_stencil>);
static_assert(plbm::policy_list<std::remove_const_t<decltype(plbm::stencils)>>);
static_assert(kernel::caller_populations<kernel::whole_populations<plbm::d2q9, float>>);
static_assert(std::constructible_from<plbm::communicator, MPI_Comm, plbm::communicator_options>);
static_assert(
    std::same_as<plbm::electrolyte<>,
                 plbm::electrolyte<plbm::d3q27, double, plbm::central, plbm::iterative_poisson, plbm::cpu>>);

using plane_flow = plbm::fluid<plbm::d2q9, double, plbm::thermal<own_rates>>;
using ions_type = plbm::electrolyte<plbm::d3q7, float, own_scheme, own_poisson>;

static_assert(std::movable<plane_flow> && !std::copyable<plane_flow> && std::movable<ions_type>);
static_assert(std::same_as<plane_flow::options, plbm::fluid_options<own_rates>> &&
              std::same_as<plane_flow::stencil_type, plbm::d2q9> &&
              std::same_as<plane_flow::precision_type, double> &&
              std::same_as<plane_flow::collision_type, plbm::thermal<own_rates>> &&
              std::same_as<plane_flow::backend_type, plbm::cpu>);
static_assert(std::same_as<ions_type::options, plbm::electrolyte_options<own_scheme, own_poisson>> &&
              std::same_as<ions_type::links_type, plbm::d3q7> &&
              std::same_as<ions_type::precision_type, float> &&
              std::same_as<ions_type::scheme_type, own_scheme> &&
              std::same_as<ions_type::poisson_type, own_poisson> &&
              std::same_as<ions_type::backend_type, plbm::cpu>);

/// Users deduce a fluid's four policies.
template <class S, class P, class C, class B>
double mass_of(const plbm::fluid<S, P, C, B>& fluid) {
  return fluid.sum(plbm::density);
}

void use_values() {
  constexpr plbm::cpu backend{};
  const plbm::box cells{plbm::cell{1, 2, 3} - plbm::cell{.x = 1, .y = 2, .z = 3},
                        plbm::cell{2, 2, 1} + plbm::cell{}};
  expect(cells == plbm::box(plbm::extents{2, 2}) && cells.volume() == 4 && cells.size().x == 2 &&
             !cells.empty() && cells.contains({}) && cells.upper[2] == 1 && cells.lower.x == 0,
         "a box");
  std::ostringstream printed;
  printed << plbm::vector3(std::array{1, 2, 3}) << plbm::values<2>(Eigen::Vector2d(4, 5));
  expect(printed.str() == "(1, 2, 3)(4, 5)" && plbm::link_of<plbm::d3q7>(0).x == -1, "values");
  expect(near(plbm::equilibrium<plbm::d3q19>(2, {0.1, 0, 0}).sum(), 2), "the equilibrium");

  plbm::field<double, 1, plbm::cpu> values(cells, plbm::ghost_layers(1, 1, 0), backend);
  values.fill(1);
  values.fill(cells, 2);
  values.set(plbm::cell{}, 3);
  values.set(cells, values.get(cells));
  values.add(1);
  values.add(plbm::cell{}, 1);
  values.add(cells, [](const Eigen::Vector3d& at) { return at.z(); });
  expect(values.get(plbm::cell{}) == 5.5 && values.sum() == values.sum(values.cells()) &&
             values.stored().volume() == 16 && plbm::profile(values, plbm::axis::z)(0) == 4 &&
             values.backend() == backend,
         "a field");
}

void use_units() {
  namespace dim = plbm::dim;
  const plbm::units scale = plbm::units::si(1e-9, 1e-13, 1000);
  for (const plbm::dimension each : {dim::none,
                                     dim::length,
                                     dim::time,
                                     dim::rate,
                                     dim::velocity,
                                     dim::viscosity,
                                     dim::density,
                                     dim::force_density,
                                     dim::energy,
                                     dim::force,
                                     dim::torque,
                                     dim::pressure,
                                     dim::momentum_density,
                                     dim::dynamic_viscosity,
                                     dim::mass,
                                     dim::friction,
                                     dim::diffusion,
                                     dim::number_density,
                                     dim::flux,
                                     dim::reaction_rate(2),
                                     dim::permittivity,
                                     dim::electric_field,
                                     dim::potential,
                                     dim::charge,
                                     dim::surface_charge,
                                     dim::charge_density,
                                     dim::current,
                                     plbm::dimension{.length = 1, .time = 1, .mass = 1, .charge = 1}})
    expect(near(scale.from_lattice(each, scale.to_lattice(each, 1.0)), 1) && scale.of(each) > 0, "units");
  expect(scale.cells(4e-9) == 4 && scale.charge == plbm::si::elementary_charge && plbm::si::avogadro > 1,
         "constants");
  const plbm::assessment found = plbm::assess<plbm::d3q27, plbm::central>(
      scale, plbm::physical_setup{.viscosity = 1e-6,
                                  .speed = 1,
                                  .kT = 300 * plbm::si::boltzmann,
                                  .thermal = false,
                                  .permittivity = 80 * plbm::si::vacuum_permittivity,
                                  .external_field = {},
                                  .species = {}});
  expect(found.safe() && found.unsafe.empty() && found.largest_time_step > 0 &&
             found.mach_number < found.relaxation_time && found.debye_length > 0,
         "an assessment");
}

void use_quantities(plane_flow& fluid) {
  const plbm::box all = fluid.bounds();
  fluid.set(plbm::populations, plbm::cell{}, fluid.get(plbm::populations, plbm::cell{}));
  fluid.set(plbm::density, all, std::vector<float>(all.volume(), 1));
  fluid.set(plbm::velocity, [](const Eigen::Vector3d& at) { return plbm::vector3{1e-3 * at.y(), 0}; });
  fluid.add(plbm::momentum_density, plbm::cell{}, {1e-3, 0, 0});
  fluid.add(plbm::queued_force, all, fluid.get(plbm::lasting_force));
  fluid.add(plbm::lasting_force, {1e-6, 0});
  fluid.fill(plbm::applied_force, {});
  fluid.fill(plbm::velocity, all, Eigen::Vector3d::Zero());
  const Eigen::Matrix3d stress =
      fluid.get(plbm::pressure_tensor, plbm::cell{}) - fluid.sum(plbm::raw_pressure_tensor, all) / 64;
  expect(near(stress.norm(), 0) && near(mass_of(fluid), 64) && near(fluid.sum(own_quantity{})[0], 128),
         "quantities");
  expect(fluid.get_local(plbm::is_wall) == fluid.get_local(plbm::is_wall, fluid.local_bounds()) &&
             plbm::profile(fluid, plbm::density, plbm::axis::y).rows() == fluid.cells().y,
         "local values");
}

void use_walls(plane_flow& fluid) {
  const std::vector<std::uint8_t> voxels(64, 1);
  const auto uncopyable = [speed = std::make_unique<double>(0.01)](const Eigen::Vector3d& /*at*/) {
    return Eigen::Vector3d(*speed, 0, 0);
  };
  for (const plbm::wall each :
       {fluid.add_wall(plbm::plane{.point = {0, 1, 0}, .normal = {0, 1, 0}}, {0.01, 0, 0}),
        fluid.add_wall(plbm::sphere{.center = {4, 4, 0.5}, .radius = 1}, {}),
        fluid.add_wall(plbm::cuboid{.lower = {2, 2, 0}, .upper = {3, 3, 1}}, uncopyable),
        fluid.add_wall(
            plbm::complement{plbm::cylinder{.center = {4, 4, 0}, .axis = {0, 0, 1}, .radius = 4, .length = 9}}),
        fluid.add_wall(plbm::voxel_mask{.voxels = voxels, .order = plbm::array_order::x_fastest}),
        fluid.add_wall([](const Eigen::Vector3d& at) { return at.x() < 1; })}) {
    fluid.set_wall_velocity(each, uncopyable);
    fluid.set_wall_velocity(each, {0, 0, 0});
    expect(fluid.force_on(each).allFinite() && fluid.torque_on(each, {1, 1, 0}).allFinite() &&
               each != plbm::wall{},
           "loads");
    fluid.remove_wall(each);
  }
  fluid.set_shear(plbm::shear_axes{.flow = plbm::axis::x, .normal = plbm::axis::y},
                  plbm::steady_shear{.velocity = 0.01, .offset = 1});
  fluid.set_shear({}, plbm::oscillating_shear{.amplitude = 1, .period = 100});
  fluid.set_shear({}, plbm::shear_state{.offset = 1, .velocity = 0});
  fluid.set_shear({}, [calls = 0](double time) mutable { return plbm::shear_state{time, 1e-3 * ++calls}; });
  fluid.step(2);
  expect(fluid.shear().offset == 2, "shear");
  fluid.stop_shear();
}

void use_particles(plane_flow& fluid, ions_type& ions) {
  Eigen::Matrix3Xd positions = Eigen::Matrix3Xd::Constant(3, 2, 2.5);
  std::vector<std::array<float, 4>> forces(2);
  std::vector<double> numbers{1, 1};
  const std::vector<int> ids{3, 4};
  const plbm::particle_vectors where = positions;
  const plbm::writable_particle_vectors vectors{forces.data(), 2};
  const plbm::particle_scalars each{numbers.data(), 2, sizeof(double)};
  const plbm::particle_options options{
      .kernel = plbm::interpolation::three_point, .units = plbm::units{1, 1, 1, 1}, .substeps = 2};
  plbm::couple(fluid,
               plbm::particles{.positions = where,
                               .velocities = where,
                               .forces = vectors,
                               .friction = plbm::particle_friction(1e-4),
                               .ids = plbm::particle_ids(ids)},
               options);
  plbm::spread(fluid, where, forces, {.kernel = plbm::interpolation::trilinear});
  plbm::interpolate(fluid, plbm::velocity, where, vectors);
  plbm::place_charges(ions, where, each, options);
  plbm::interpolate(ions, plbm::electric_field, where, vectors);
  plbm::interpolate(fluid, plbm::density, where, plbm::writable_particle_scalars(numbers));
  expect(std::abs(numbers[0] - 1) < 0.1, "particles");
}

void use_ions(plane_flow& fluid, ions_type& ions) {
  const plbm::species ion = ions.add_species(plbm::species_options{.name = "ion",
                                                                   .diffusion = 0.05,
                                                                   .valency = 1,
                                                                   .density = 0.1,
                                                                   .advection = true,
                                                                   .friction = true,
                                                                   .noise = false,
                                                                   .blocked_by_walls = true});
  const plbm::cuboid block{{0, 0, 0}, {1, 1, 1}};
  const plbm::boundary edge = ions.add_boundary(block, plbm::no_flux{.of = ion});
  for (const plbm::boundary_condition& each : std::vector<plbm::boundary_condition>{
           plbm::fixed_flux{.of = ion, .flux = {1e-4, 0, 0}}, plbm::fixed_density{.of = ion, .density = 0.1},
           plbm::volume_charge{.per_cell = [](const Eigen::Vector3d& at) { return at.x(); }, .permeable = true},
           plbm::surface_charge{.per_face = 0, .total = 2}})
    ions.set_boundary(edge, each);
  static_cast<void>(plbm::electrode{.potential = 1});
  const plbm::reaction decay{.rate = 1e-3,
                             .reactants = {plbm::reactant{.of = ion, .stoichiometry = -1, .order = 1}}};
  ions.add_reaction(decay);
  ions.add_reaction(decay, block);
  ions.set_external_field(2 * ions.external_field());
  ions.fill(plbm::solvent_velocity, {0.01, 0, 0});
  ions.add(plbm::density_of(ion), plbm::cell{3, 3, 0}, 0.01);
  ions.step();
  plbm::step(fluid, ions, 2);
  ions.synchronize();
  ions.check();
  expect(near(ions.charge_on(edge), 2) && (ions.force_on(edge) + ions.osmotic_force_on(edge)).allFinite() &&
             ions.current(plbm::axis::x, 4) > 0 && ions.sum(plbm::is_solid) == 1,
         "a boundary");
  expect(ions.get(plbm::link_fluxes_of(ion)).size() == 3 * ions.get(plbm::permittivity).size() &&
             ions.sum(plbm::flux_of(ion)).x() > 0 &&
             ions.sum(plbm::charge_density) * ions.get(plbm::potential, plbm::cell{}) > 0,
         "the ions' quantities");
  expect(ions.steps() == 3 && ions.poisson_iterations() == 7 && ions.bytes() > std::size_t{1} << 40U &&
             ions.kT() == 0.01 && ions.options_of(ions.all_species().at(0)).name == "ion" &&
             ions.backend() == fluid.backend(),
         "an electrolyte");
  ions.remove_boundary(edge);
}

void use_output(plane_flow& fluid, ions_type& ions) {
  const plbm::output_field flow{fluid, plbm::velocity};
  const plbm::vtk_options whole{.region = fluid.bounds(), .units = {}};
  expect(plbm::write_vtk("release.vti", {flow, {ions, plbm::potential, "phi"}, {fluid, own_quantity{}}},
                         whole) == "release.vti" &&
             flow.name() == "velocity",
         "an image");
  plbm::vtk_series series("release.pvd", {flow});
  const plbm::value_range range =
      plbm::write_png("release.png", flow,
                      plbm::picture_options{.normal = plbm::axis::z,
                                            .at = 0,
                                            .component = 0,
                                            .range = plbm::value_range{.lowest = 0, .highest = 1}});

  std::vector<double> rows{1, 2};
  int number = 3;
  plbm::checkpoint state("release.h5", fluid);
  state.keep(ions);
  state.keep("rows", rows);
  state.keep_common("number", number);
  state.require_writable();
  const plbm::plan work{
      .last_step = 10,
      .until =
          plbm::steady_state{.value = [&] { return mass_of(fluid); }, .tolerance = 0, .every = 100, .scale = 1},
      .tasks = {plbm::task{.every = 5, .action = [&] { series.write(); }}},
      .checkpoint = state,
      .save_every = 5,
      .resume = false,
      .check_every = 5,
      .progress = nullptr};
  expect(plbm::simulate(fluid, ions, work) == plbm::outcome::finished &&
             plbm::simulate(fluid, work) != plbm::outcome::steady &&
             plbm::simulate(ions, {.last_step = 1, .progress = nullptr}) != plbm::outcome::interrupted,
         "simulate");
  state.save();
  fluid.step();
  number = 0;
  state.load();
  expect(state.exists() && fluid.steps() == 10 && number == 3 && range.highest == 1, "a checkpoint");
}

void use_solvers() {
  const plbm::communicator alone;
  plane_flow fluid({.cells = {8, 8},
                    .viscosity = 0.2,
                    .density = 1,
                    .body_force = {},
                    .kT = 0,
                    .seed = 1,
                    .collision = {.height = 3}},
                   plbm::cpu{}, alone);
  ions_type ions({.cells = fluid.cells(),
                  .kT = 0.01,
                  .permittivity = 1e4,
                  .external_field = {1e-4, 0, 0},
                  .seed = 1,
                  .scheme = {.factor = 1},
                  .poisson = {}},
                 alone);
  use_quantities(fluid);
  fluid.set_viscosity(fluid.viscosity());
  fluid.set_kT(fluid.kT() + 1e-8);
  fluid.set_body_force(fluid.body_force());
  use_walls(fluid);
  use_ions(fluid, ions);
  use_particles(fluid, ions);
  use_output(fluid, ions);
  fluid.synchronize();
  fluid.check();
  expect(fluid.bytes() > 0 && alone.rank() + alone.node_rank() + alone.size() == 1, "one rank");

  plbm::fluid<own_stencil, own_precision, own_general> line(
      {.cells = {5}, .viscosity = 0.1, .body_force = {1e-3, 0, 0}});
  line.step(2);
  expect(near(line.sum(plbm::momentum_density).x(), 1e-2), "own policies");
  static_cast<void>(plbm::communicator_options{.split = plbm::extents{1, 1, 1}, .cuda_aware = false});
  static_cast<void>(plbm::iterative_poisson{.tolerance = 1e-8, .most_iterations = 9});
  static_cast<void>(
      plbm::fluid_options<plbm::mrt>{.collision = {.bulk_rate = 1, .odd_rate = 1, .even_rate = 1}});
  static_cast<void>(plbm::electrolyte_options<plbm::central, plbm::no_poisson>{});
}

void use_fluid_kernels() {
  const plbm::cpu backend;
  const plbm::box cells(plbm::extents{4, 4});
  std::vector<double> memory(std::size_t{6} * 6 * 9);
  const plbm::field_view<double, 9> view(memory.data(), cells,
                                         plbm::strides{.x = 1, .y = 6, .z = 36, .component = 36}, {1, 1, 0});
  plbm::field<double, 9> other(cells, {1, 1, 0});
  plbm::field<double, 3> vectors(cells, {1, 1, 0});
  const plbm::field<double, 6> uniforms(cells, {1, 1, 0});
  using populations = kernel::population_deviations<plbm::d2q9, double>;
  const populations own{.view = view, .reference_density = 1};
  const kernel::lattice<populations, plbm::thermal<plbm::trt>> lattice{.populations = own,
                                                                       .viscosity = 0.1,
                                                                       .body_force = {},
                                                                       .force = {},
                                                                       .velocity = vectors.view(),
                                                                       .kT = 0,
                                                                       .seed = 0,
                                                                       .step = 0,
                                                                       .collision = {{.magic = 0.25}}};
  const std::vector<kernel::wall_link> links{{.from = {0, 0, 0}, .direction = 2, .velocity = {}}};

  kernel::equilibrate(lattice, 1, {0.01, 0, 0})(backend, kernel::ghosts::include);
  const kernel::sweep collision = kernel::collide(
      lattice,
      kernel::shear_kick{.axes = {}, .velocity = 0, .domain = cells, .form = kernel::kick_form::espresso});
  collision(backend, cells, kernel::ghosts::skip);
  kernel::collide_with_noise(lattice, uniforms.view(),
                             kernel::shear_kick{{}, 0, cells, kernel::kick_form::corrected})(backend);
  std::vector<double> buffer(kernel::packed_size(view, {1, 0, 0}, 1) + kernel::packed_size(own, {1, 0, 0}));
  kernel::pack(backend, own, {1, 0, 0}, buffer);
  kernel::unpack(backend, own, {-1, 0, 0}, buffer);
  kernel::pack(backend, view, {1, 0, 0}, buffer);
  kernel::unpack(backend, view, {-1, 0, 0}, {buffer.data(), buffer.size() * sizeof(double)});
  kernel::pack_ghosts(backend, other.view(), {1, 0, 0}, buffer);
  kernel::unpack_add(backend, other.view(), {-1, 0, 0}, buffer);
  kernel::fill_sheared_ghosts(
      backend, own, kernel::sheared_image{.axes = {}, .offset = 0.5, .added_velocity = 0, .domain = cells});
  kernel::stream(own, populations{other.view()})(backend);
  kernel::update_velocity(lattice)(backend);
  kernel::bounce_back(own, links)(backend);
  expect(kernel::wall_force(backend, own, links).y() < 0 &&
             near(plbm::get(backend, kernel::view(lattice, plbm::velocity), plbm::cell{}).x(), 0.01) && view &&
             view.data() == &view({-1, -1, 0}, 0) && view.strides().y == 6 && view.stored() != view.cells(),
         "the fluid's kernels");

  std::vector<double> point{1.5, 1.5, 0.5};
  std::vector<double> found(3);
  kernel::interpolate(backend, vectors.view(), point, found, plbm::interpolation::trilinear);
  kernel::spread(backend, vectors.view(), point, found);
  plbm::set(backend, vectors.view(), plbm::cell{}, {});
  plbm::add(backend, vectors.view(), {});
  expect(near(plbm::profile(backend, vectors.view(), plbm::axis::y)(1, 0), 0.0125),
         "particles at the kernel level");
}

void use_ion_kernels() {
  const plbm::cpu backend;
  const plbm::box cells(plbm::extents{3, 3, 3});
  plbm::field<float> density(cells);
  plbm::field<float, 3> flux(cells);
  plbm::field<float, 3> vectors(cells);
  std::vector<std::uint8_t> flags(27);
  const plbm::field_view<const std::uint8_t> mask(flags.data(), cells, plbm::layout::flat);
  const kernel::solute<plbm::d3q7, float, own_scheme> dye{.density = density.view(),
                                                          .flux = flux.view(),
                                                          .diffusion = 0.1,
                                                          .valency = 0,
                                                          .kT = 1,
                                                          .external_field = {},
                                                          .potential = {},
                                                          .velocity = vectors.view(),
                                                          .flux_mask = mask,
                                                          .fixed_flux = {},
                                                          .noise = false,
                                                          .seed = 0,
                                                          .step = 0,
                                                          .species_number = 0,
                                                          .domain = cells,
                                                          .scheme = {}};
  density.set(plbm::cell{}, 1);
  kernel::diffusive_flux_with_noise(dye, vectors.view())(backend);
  kernel::diffusive_flux(dye)(backend);
  kernel::advective_flux(dye)(backend);
  kernel::fix_fluxes(dye)(backend);
  kernel::friction(dye, vectors.view())(backend);
  kernel::continuity(dye)(backend);
  kernel::fix_densities(dye, mask, density.view())(backend);
  kernel::react<float>(
      0.5, {kernel::reactant<float>{.density = density.view(), .stoichiometry = -1, .order = 1}})(backend);
  expect(near(density.sum(), 0.5) && near(plbm::sum(backend, kernel::flux_vector(dye)).norm(), 0) &&
             plbm::field_view<const std::uint8_t>(flags.data(), cells, plbm::layout::planes),
         "the ions' kernels");
}

void use_choices() {
  int combinations = 0;
  plbm::for_each_combination([&]<class...>() { ++combinations; }, plbm::precisions, plbm::mixed_precisions,
                             plbm::collisions);
  const plbm::choice chosen(plbm::thermal_collisions, "thermal_trt");
  const std::string name =
      plbm::dispatch([]<class S, class C>() { return std::string(plbm::name_of<S>()) += plbm::name_of<C>(); },
                     plbm::choice(plbm::policies<plbm::d2q9, own_stencil>, "own"), chosen);
  expect(combinations >= 16 && chosen.index() == 1 && name == "ownthermal_trt" &&
             plbm::names_of(plbm::stencils).at(1) == "d3q19",
         "choices");
}

}  // namespace

int main() try {
  use_values();
  use_units();
  use_solvers();
  use_fluid_kernels();
  use_ion_kernels();
  use_choices();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "release 1.0.0's program fails at: %s\n", error.what());
  return 1;
}
