#include <support/backend.hpp>
#include <support/catch.hpp>

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <utility>

// Policies written as a user would write them, outside the library.
namespace user {

namespace plbm = polylbm;

struct d3q15 {
  static constexpr int velocities[15][3] = {{1, 1, 1},   {1, 1, -1},  {1, -1, 1},   {1, -1, -1}, {-1, 1, 1},
                                            {-1, 1, -1}, {-1, -1, 1}, {-1, -1, -1}, {1, 0, 0},   {0, 1, 0},
                                            {0, 0, 1},   {-1, 0, 0},  {0, -1, 0},   {0, 0, -1},  {0, 0, 0}};
  static constexpr double weights[15] = {1.0 / 72, 1.0 / 72, 1.0 / 72, 1.0 / 72, 1.0 / 72,
                                         1.0 / 72, 1.0 / 72, 1.0 / 72, 1.0 / 9,  1.0 / 9,
                                         1.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9,  2.0 / 9};
};

/// The viscosity triples above a height, from a step on.
struct two_layers {
  double height = 0;
  std::uint64_t from_step = 0;

  template <class Real>
  POLYLBM_HOST_DEVICE Real rates(const plbm::cell_state<Real>& cell) const {
    return plbm::rate_for(cell.viscosity * (cell.position[1] > height && cell.step >= from_step ? 3 : 1));
  }
};

/// The same on packs.
struct two_layers_on_packs : two_layers {
  static constexpr bool takes_packs = true;

  template <plbm::real_or_pack Real>
  POLYLBM_HOST_DEVICE Real rates(const plbm::cell_state<Real>& cell) const {
    const Real above = cell.step >= from_step ? 3 * cell.viscosity : cell.viscosity;
    return plbm::rate_for(plbm::math::select(cell.position[1] > height, above, cell.viscosity));
  }
};

/// It branches, and must not inherit packs from a shipped collision.
struct guarded_bgk : plbm::bgk {
  template <class Real>
  POLYLBM_HOST_DEVICE Real rates(const plbm::cell_state<Real>& cell) const {
    if (cell.density > 100) return 1;
    return bgk::rates(cell);
  }
};

/// BGK with Guo's force, in the general form.
template <bool OnDeviations>
struct textbook_bgk {
  static constexpr bool on_deviations = OnDeviations;

  template <class S, class Real>
  POLYLBM_HOST_DEVICE void collide(const plbm::cell_state<Real>& cell, plbm::distribution<S, Real>& f) const {
    const Real rate = plbm::rate_for(cell.viscosity);
    const plbm::vec<Real>& u = cell.velocity;
    plbm::for_each_direction<S>([&](int i) {
      const plbm::cell step = plbm::velocity_of<S>(i);
      const plbm::vec<Real> c{Real(step.x), Real(step.y), Real(step.z)};
      const Real cu = dot(c, u);
      const Real target = (OnDeviations ? cell.excess_density : cell.density) +
                          cell.density * (3 * cu + (9 * cu * cu - 3 * dot(u, u)) / 2);
      const Real source = 3 * dot(c - u, cell.force) + 9 * cu * dot(c, cell.force);
      f[i] += plbm::weight_of<S, Real>(i) * (rate * target + (1 - rate / 2) * source) - rate * f[i];
    });
  }
};

/// Keeps floats, computes in double.
struct thrifty {
  using storage_type = float;
  using compute_type = double;
  POLYLBM_HOST_DEVICE static double load(float stored) { return stored; }
  POLYLBM_HOST_DEVICE static float store(double value) { return static_cast<float>(value); }
};

struct kinetic_energy {
  template <class Cell>
  POLYLBM_HOST_DEVICE double read(const Cell& cell) const {
    return dot(cell.state().momentum, cell.state().velocity) / 2;
  }
};

struct kinetic_energy_on_packs {
  static constexpr bool takes_packs = true;

  template <class Cell>
  POLYLBM_HOST_DEVICE auto read(const Cell& cell) const {
    return dot(cell.state().momentum, cell.state().velocity) / 2;
  }
};

struct wrong_precision {
  double rate = 1;

  [[nodiscard]] double rates(const plbm::cell_state<float>& /*cell*/) const { return rate; }
};

static_assert(plbm::rate_collision<two_layers, float> && !plbm::general_collision<two_layers, d3q15, float>);
static_assert(plbm::general_collision<textbook_bgk<false>, d3q15, double>);
static_assert(!plbm::collision_for<wrong_precision, d3q15, float> && !plbm::precision<int> &&
              !plbm::backend<int>);

}  // namespace user

namespace test {
namespace {

TEST_CASE("own policies/a stencil, a precision and a quantity: Poiseuille flow") {
  plbm::fluid<user::d3q15, user::thrifty, plbm::trt, backend> fluid(
      {.cells = {1, 2, 9}, .viscosity = 0.25, .body_force = {0, 1e-4, 0}});
  fluid.add_wall(plbm::plane{.point = {0, 0, 1}, .normal = {0, 0, 1}});
  fluid.step(1000);
  const Eigen::ArrayXd z = Eigen::ArrayXd::LinSpaced(8, 0.5, 7.5);
  const array exact = 1e-4 / 0.5 * z * (8 - z);
  CHECK(distance(plbm::profile(fluid, plbm::velocity, plbm::axis::z).col(1).tail(8) / exact.maxCoeff(),
                 exact / exact.maxCoeff()) <= rounding<float>);
  CHECK(distance(fluid.sum(user::kinetic_energy{}) / exact.squaredNorm(), 1) <= 2 * rounding<float>);
  CHECK(distance(fluid.get(user::kinetic_energy_on_packs{}), fluid.get(user::kinetic_energy{})) <=
        rounding<double>);
  CHECK(fluid.bytes() < 15 * 8192);
}

TEST_CASE("own policies/rates that depend on position and step: two layers under shear") {
  constexpr double viscosity = 0.2;
  constexpr double speed = 0.001;
  plbm::fluid<plbm::d2q9, double, user::two_layers, backend> fluid(
      {.cells = {1, 10}, .viscosity = viscosity, .collision = {.height = 5, .from_step = 2001}});
  const plbm::wall floor = fluid.add_wall(plbm::plane{.point = {0, 1}, .normal = {0, 1}});
  fluid.add_wall(plbm::plane{.point = {0, 9}, .normal = {0, -1}}, {speed, 0});
  for (const double resistance : {8 / viscosity, 4 / viscosity + 4 / (3 * viscosity)}) {
    fluid.step(2000);
    CHECK(distance(fluid.force_on(floor).x() * resistance / speed, 1) <= 1e-6);
    for (const int y : {2, 7}) {  // the pressure tensor uses the cell's own rate
      CHECK(distance(fluid.get(plbm::pressure_tensor, plbm::cell{0, y, 0})(0, 1) * resistance / speed, -1) <=
            1e-6);
    }
  }
}

template <class Real, class Collision>
array stirred_flow(plbm::extents cells = {21, 5}, const Collision& collision = {}) {
  plbm::fluid<plbm::d2q9, Real, Collision, backend> fluid(
      {.cells = cells, .viscosity = 0.05, .density = 1.4, .body_force = {1e-3, 2e-3}, .collision = collision});
  fluid.set(plbm::velocity, [](const Eigen::Vector3d& r) {
    return plbm::vector3{0.05 * std::sin(r.y()), 0.05 * std::cos(r.x())};
  });
  fluid.step(5);
  return fluid.get(plbm::velocity);
}

TEMPLATE_TEST_CASE("own policies/a collision of the general form equals the shipped one", "", float, double) {
  const array shipped = stirred_flow<TestType, plbm::bgk>();
  CHECK(distance(stirred_flow<TestType, user::textbook_bgk<false>>(), shipped) <= rounding<TestType>);
  CHECK(distance(stirred_flow<TestType, user::textbook_bgk<true>>(), shipped) <= rounding<TestType> / 10);
}

TEST_CASE("own policies/a collision gives the same flow on packs as without them") {
  const user::two_layers layers{.height = 3, .from_step = 2};
  for (const plbm::extents cells : {plbm::extents{21, 5}, {2, 21}}) {
    CHECK(distance(stirred_flow<double>(cells, user::two_layers_on_packs{layers}),
                   stirred_flow<double>(cells, layers)) <= rounding<double>);
    CHECK(distance(stirred_flow<double, user::guarded_bgk>(cells), stirred_flow<double, plbm::bgk>(cells)) <=
          rounding<double>);
  }
}

TEST_CASE("own policies/rates without their ghosts give one flow in either storage") {
  const auto run = [](auto storage) {
    plbm::fluid<plbm::d2q9, double, plbm::ghost_free<user::two_layers>, backend, decltype(storage)> fluid(
        {.cells = {21, 7}, .viscosity = 0.05, .collision = {.height = 3, .from_step = 2}});
    fluid.set(plbm::velocity, [](const Eigen::Vector3d& r) {
      return plbm::vector3{0.05 * std::sin(r.y()), 0.01};
    });
    fluid.step(5);
    return std::pair{fluid.get(plbm::pressure_tensor), fluid.get(user::kinetic_energy{})};
  };
  const auto [pressure, energy] = run(plbm::store_populations{});
  const auto of_moments = run(plbm::store_moments{});
  CHECK(distance(of_moments.first, pressure) <= rounding<double>);
  CHECK(distance(of_moments.second, energy) <= rounding<double>);
}

TEST_CASE("own policies/noise on a user's stencil and rates gives equipartition") {
  constexpr double kT = 1e-5;
  constexpr int samples = 40;
  plbm::fluid<user::d3q15, float, plbm::thermal<user::two_layers>, backend> fluid(
      {.cells = {15, 7, 7}, .viscosity = 0.15, .kT = kT, .collision = {.height = 3}});
  fluid.step(100);
  double energy = 0;
  for (int sample = 0; sample < samples; ++sample) {
    fluid.step(30);
    energy += fluid.sum(user::kinetic_energy{}) / samples;
  }
  const auto freedom = static_cast<double>(3 * (fluid.bounds().volume() - 1));
  CHECK(std::abs(energy / (freedom * kT / 2) - 1) < 5 * std::sqrt(2 / (freedom * samples)));
}

}  // namespace
}  // namespace test
