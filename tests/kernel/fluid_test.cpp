#include <support/backend.hpp>
#include <support/each_variant.hpp>
#include <support/reference_case.hpp>

#include <polylbm/dispatch.hpp>
#include <polylbm/polylbm.hpp>

#include <functional>
#include <utility>
#include <vector>

namespace test {
namespace {

namespace kernel = plbm::kernel;

template <class Real>
using whole = kernel::whole_populations<plbm::d3q19, Real>;

/// `make_sweep(lattice)` returns the sweep under test.
template <class Real, class Collision, class MakeSweep>
void check_collision(const reference_case& file, double viscosity, const Collision& collision,
                     const array& expected, const MakeSweep& make_sweep) {
  const plbm::box cells(file.cells());
  for (const plbm::layout order : {plbm::layout::flat, plbm::layout::planes}) {
    const owned<Real, 19> f(cells, order);
    const owned<Real, 3> force(cells, order);
    plbm::set(backend{}, f.view, cells, file.input("f"));
    plbm::set(backend{}, force.view, cells, file.input("force"));
    make_sweep(kernel::lattice<whole<Real>, Collision>{
        .populations = {f.view}, .viscosity = viscosity, .force = force.view, .collision = collision})(
        backend{});
    CHECK(distance(plbm::get(backend{}, f.view, cells), expected) <= rounding<Real>);
  }
}

plbm::mrt rates_of(const reference_case& file) {
  return {file.number("omega_bulk"), file.number("omega_odd"), file.number("omega_even")};
}

TEMPLATE_TEST_CASE("reference/collide_mrt", "", float, double) {
  const reference_case file("collide_mrt");
  check_collision<TestType>(file, file.viscosity_of("omega_shear"), rates_of(file), file.expected("f"),
                            [](const auto& lattice) { return kernel::collide(lattice); });
}

TEMPLATE_TEST_CASE("reference/collide_mrt_thermal", "", float, double) {
  const reference_case file("collide_mrt_thermal");
  const owned<TestType, 15> uniforms(plbm::box(file.cells()), plbm::layout::flat);
  plbm::set(backend{}, uniforms.view, uniforms.view.cells(), file.input("uniforms"));
  check_collision<TestType>(file, file.viscosity_of("omega_shear"), plbm::thermal<plbm::mrt>{rates_of(file)},
                            file.expected("f"), [&](auto lattice) {
                              lattice.kT = file.number("kT");
                              return kernel::collide_with_noise(lattice, uniforms.view);
                            });
}

TEMPLATE_TEST_CASE("reference/collide_trt_lees_edwards", "", float, double) {
  const reference_case file("collide_trt_lees_edwards");
  const auto check = [&](const array& expected, const std::optional<kernel::shear_kick>& kick) {
    check_collision<TestType>(file, file.viscosity_of("omega"), plbm::trt{}, expected,
                              [&](const auto& lattice) { return kernel::collide(lattice, kick); });
  };
  kernel::shear_kick kick{.velocity = file.number("shear_velocity"), .domain = plbm::box(file.cells())};
  check(file.expected("f_no_shear"), {});
  check(file.expected("f_shear"), kick);
  kick.form = kernel::kick_form::espresso;
  check(file.output("f_shear"), kick);
}

TEST_CASE("kernel level/noise belongs to the global cell and the step, so a part of a box has the fluid's") {
  const variant kind = variants({"d3q19", "float", "mrt", true}).at(0);
  const auto fluid = kind.make({.cells = {24, 5, 5}, .viscosity = 0.1, .seed = 1ULL << 40U});
  fluid->step(3);
  fluid->set_kT(1e-4);
  fluid->step(1);
  const plbm::box part{{3, 1, 1}, {22, 4, 4}};
  const owned<float, 19> collided(part, plbm::layout::planes, 1);
  const owned<float, 19> streamed(part, plbm::layout::planes);
  using deviations = kernel::population_deviations<plbm::d3q19, float>;
  using lattice = kernel::lattice<deviations, plbm::thermal<plbm::mrt>>;
  kernel::collide(
      lattice{.populations = {collided.view}, .viscosity = 0.1, .kT = 1e-4, .seed = 1ULL << 40U, .step = 3})(
      backend{}, kernel::ghosts::include);
  kernel::stream(deviations{collided.view}, {streamed.view})(backend{});
  CHECK(distance(plbm::get(backend{}, kernel::view(lattice{{streamed.view}}, plbm::populations), part),
                 fluid->get(plbm::populations, part)) <= 1e-8);
}

std::vector<kernel::wall_link> links_of(const plbm::box& all, const array& solid, const array& velocities) {
  const Eigen::MatrixXd speeds = by_cell(velocities, 3);
  std::vector<kernel::wall_link> links;
  plbm::detail::in_flat_order(all, [&](plbm::cell at) {
    for (int i = 0; i < 19 && solid[plbm::detail::flat_index(all, at)] == 0; ++i) {
      const auto next =
          plbm::detail::flat_index(all, plbm::detail::wrapped(all, at + plbm::d3q19::velocities[i]));
      if (solid[next] != 0) links.push_back({at, i, speeds.col(next)});
    }
  });
  return links;
}

/// Collides, bounces back and streams, and returns the walls' force.
template <class Lattice, class Populations>
Eigen::Vector3d step_by_hand(Lattice& lattice, Populations& spare,
                             const caller_array<kernel::wall_link>& links) {
  kernel::collide(lattice)(backend{});
  const auto& f = lattice.populations.view;
  const plbm::box all = f.cells();
  for (int side = 0; side < 2 && f.stored() != all; ++side) {  // the caller's own halo exchange
    const auto plane_at = [&](int x) { return plbm::box{{x, 0, 0}, {x + 1, all.upper.y, all.upper.z}}; };
    plbm::set(backend{}, f, plane_at(side == 0 ? -1 : all.upper.x),
              plbm::get(backend{}, f, plane_at(side == 0 ? all.upper.x - 1 : 0)));
  }
  kernel::bounce_back(lattice.populations, links.span())(backend{});
  Eigen::Vector3d force = kernel::wall_force(backend{}, lattice.populations, links.span());
  kernel::stream(lattice.populations, spare)(backend{});
  std::swap(lattice.populations, spare);
  return force;
}

/// Here a moving wall pushes with each cell's own density, as ESPResSo's does.
TEMPLATE_TEST_CASE("reference/lb_walls", "", float, double) {
  const reference_case file("lb_walls");
  const plbm::box all(file.cells());
  const owned<TestType, 19> first(all, plbm::layout::planes);
  const owned<TestType, 19> second(all, plbm::layout::planes);
  const owned<TestType, 3> force(all, plbm::layout::planes);
  using deviations = kernel::population_deviations<plbm::d3q19, TestType>;
  kernel::lattice<deviations> lattice{
      {first.view}, file.number("viscosity"), file.vector("external_force"), force.view};
  deviations spare{second.view};
  plbm::set(backend{}, kernel::view(lattice, plbm::populations), all, file.input("f"));
  plbm::set(backend{}, force.view, all, file.input("cell_force"));
  const caller_array<kernel::wall_link> links(
      links_of(all, file.input("wall_mask"), file.input("wall_velocity")));
  const array is_fluid = 1 - file.input("wall_mask").array();
  const auto in_fluid = [&](const array& f) -> array {
    return (by_cell(f, 19) * is_fluid.asDiagonal()).reshaped();
  };
  const std::set<int> recorded = file.steps_of("f_");
  for (int step = 1; step <= *recorded.rbegin(); ++step) {
    const Eigen::Vector3d on_walls = step_by_hand(lattice, spare, links);
    plbm::fill(backend{}, force.view, {0, 0, 0});
    if (!recorded.contains(step)) continue;
    CHECK(distance(in_fluid(plbm::get(backend{}, kernel::view(lattice, plbm::populations), all)),
                   in_fluid(file.expected("f_" + std::to_string(step)))) <= rounding<TestType>);
    file.compare("wall_force_" + std::to_string(step), on_walls, rounding<TestType>);
  }
}

TEST_CASE("kernel level/a step on the caller's arrays equals the fluid's, while walls rest") {
  for_each_variant({.stencil = "d3q19", .collision = "trt"}, [](const variant& kind) {
    const auto run = [&]<class Real>(plbm::layout order, plbm::ghost_layers ghosts) {
      const setup options = awkward_setup(kind, {35, 4, 3});
      const auto fluid = random_fluid(kind, options);
      const plbm::box all = fluid->bounds();
      const owned<Real, 19> first(all, order, ghosts);
      const owned<Real, 19> second(all, order, ghosts);
      using deviations = kernel::population_deviations<plbm::d3q19, Real>;
      kernel::lattice<deviations> lattice{{first.view, options.density}, options.viscosity, options.body_force};
      deviations spare{second.view, options.density};
      plbm::set(backend{}, kernel::view(lattice, plbm::populations), all, fluid->get(plbm::populations));

      const plbm::wall ball = fluid->add_wall(plbm::sphere{.center = {0, 1, 1}, .radius = 1.9});
      const caller_array<kernel::wall_link> links(
          links_of(all, fluid->get(plbm::is_wall), fluid->get(plbm::velocity)));
      const array is_fluid = 1 - fluid->get(plbm::is_wall).array();
      for (int step = 0; step < 3; ++step) {
        fluid->step(1);
        CHECK(distance(step_by_hand(lattice, spare, links), fluid->force_on(ball)) <= kind.rounding());
        const array streamed = plbm::get(backend{}, kernel::view(lattice, plbm::populations), all);
        CHECK(distance((by_cell(streamed, 19) * is_fluid.asDiagonal()).reshaped(),
                       fluid->get(plbm::populations)) <= kind.rounding());
      }
    };
    for (const plbm::layout order : {plbm::layout::flat, plbm::layout::planes}) {
      for (const int x_ghosts : {0, 1}) {
        plbm::dispatch(
            [&]<class Real>() {
              run.template operator()<Real>(order, {x_ghosts, 0, 0});
            },
            plbm::choice(plbm::precisions, kind.precision));
      }
    }
  });
}

TEMPLATE_TEST_CASE("kernel level/a stored sweep clips a global box, and parts equal the whole", "", float,
                   double) {
  const plbm::box cells{{100, -3, 7}, {141, 1, 9}};
  const owned<TestType, 19> f(cells, plbm::layout::planes, 1);
  const plbm::box stored = f.view.stored();
  const array start = random_array(19 * stored.volume(), 0.05, 0.01, 1);
  const std::function<void(backend, plbm::box, kernel::ghosts)> collide =
      kernel::collide(kernel::lattice<whole<TestType>>{.populations = {f.view}, .viscosity = 0.1});
  const auto after = [&](std::initializer_list<plbm::box> regions,
                         kernel::ghosts reach = kernel::ghosts::skip) {
    plbm::set(backend{}, f.view, stored, start);
    for (const plbm::box& region : regions) collide(backend{}, region, reach);
    return by_cell(plbm::get(backend{}, f.view, stored), 19);
  };
  const Eigen::MatrixXd untouched = after({});
  const auto cells_changed = [&](const Eigen::MatrixXd& now) {
    return (now.array() != untouched.array()).colwise().any().count();
  };
  const plbm::box world{{-1000, -1000, -1000}, {1000, 1000, 1000}};

  CHECK(cells_changed(after({{{0, 0, 0}, {100, 50, 50}}})) == 0);
  CHECK(cells_changed(after({world})) == cells.volume());
  CHECK(cells_changed(after({world}, kernel::ghosts::include)) == stored.volume());
  const bool same = after({{world.lower, {119, 1000, 1000}},
                           {{119, -1000, -1000}, {1000, 0, 1000}},
                           {{119, 0, -1000}, world.upper}}) == after({world});
  CHECK(same);
}

TEMPLATE_TEST_CASE("kernel level/equilibrium and setters keep the caller's velocity fresh", "", float, double) {
  const plbm::box cells{{2, 0, 0}, {5, 2, 2}};
  const owned<TestType, 19> f(cells, plbm::layout::flat, 1);
  const owned<TestType, 3> force(cells, plbm::layout::planes, 1);
  const owned<TestType, 3> u(cells, plbm::layout::flat);
  const kernel::lattice<whole<TestType>> lattice{{f.view}, 0.1, {1e-3, 0, 0}, force.view, u.view};
  const auto close = [](const array& actual, const array& expected) {
    return distance(actual, expected) <= rounding<TestType>;
  };
  const auto velocities = [&] { return plbm::get(backend{}, kernel::view(lattice, plbm::velocity), cells); };
  const auto fresh = [&] { return close(plbm::get(backend{}, u.view, cells), velocities()); };
  const plbm::cell at{3, 1, 0};

  kernel::equilibrate(lattice, 1.2, {0.01, 0.02, 0})(backend{});
  CHECK(close(plbm::get(backend{}, f.view, at),
              plbm::equilibrium<plbm::d3q19>(1.2, {0.01 - 1e-3 / 2.4, 0.02, 0})));
  CHECK(fresh());

  const array flow = random_array(3 * cells.volume(), 0, 0.05, 1);
  plbm::set(backend{}, u.view, cells, flow);
  plbm::set(backend{}, force.view, cells, random_array(3 * cells.volume(), 0, 0.01, 2));
  kernel::equilibrate(lattice, 0.9, u.view)(backend{});
  CHECK(close(velocities(), flow));

  plbm::set(backend{}, kernel::view(lattice, plbm::density), at, 2.0);
  CHECK(fresh());
  plbm::add(backend{}, kernel::view(lattice, plbm::applied_force), {0.02, 0, 0});
  CHECK(fresh());
  CHECK(!close(velocities(), flow));
  plbm::fill(backend{}, force.view, {});
  CHECK(!fresh());
  kernel::update_velocity(lattice)(backend{});
  CHECK(fresh());
}

TEST_CASE("kernel level/bad input") {
  const plbm::box cells(plbm::extents{3, 3, 3});
  const owned<float, 19> f(cells, plbm::layout::flat);
  const owned<float, 19> smaller({{1, 0, 0}, cells.upper}, plbm::layout::flat);
  const owned<float, 3> small_force(smaller.view.cells(), plbm::layout::flat);
  using lattice = kernel::lattice<whole<float>>;
  check_refused([&] { (void)kernel::collide(lattice{.viscosity = 1}); }, {"populations is empty"});
  check_refused([&] { (void)kernel::collide(lattice{{f.view}}); }, {"viscosity is 0"});
  check_refused(
      [&] {
        (void)kernel::collide(lattice{{f.view}, 1, {}, small_force.view});
      },
      {"force holds [(1, 0, 0)", "cover"});
  check_refused([&] { (void)kernel::stream(whole<float>{f.view}, {f.view}); }, {"one array twice"});
  check_refused([&] { (void)kernel::stream(whole<float>{smaller.view}, {f.view}); }, {"source holds"});
  check_refused([&] { (void)kernel::equilibrate(lattice{{f.view}}, -1.0, {0, 0, 0}); }, {"density is -1"});
  check_refused([&] { (void)kernel::update_velocity(lattice{{f.view}}); }, {"velocity is empty"});
  check_refused([&] { (void)kernel::view(lattice{{f.view}}, plbm::applied_force); }, {"force is empty"});
}

}  // namespace
}  // namespace test
