#include <support/each_variant.hpp>
#include <support/plain_fluid.hpp>

#include <omp.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace test {
namespace {

/// Steps a random flow with random forces, and with a share of moving wall cells, beside the oracle.
void check_against_oracle(const variant& kind, plbm::extents cells, double solid_share, int steps) {
  const setup options = awkward_setup(kind, cells);
  INFO(options.cells);
  const auto fluid = random_fluid(kind, options);
  const plbm::box all = fluid->bounds();
  plain_fluid oracle(kind, options, fluid->get(plbm::populations));

  plbm::wall solid;
  if (solid_share > 0) {
    const array lasting = kind.random_vectors(all.volume(), 1e-3, 2);
    fluid->set(plbm::lasting_force, lasting);
    oracle.force += by_cell(lasting, 3);
    oracle.is_wall = (random_array(all.volume(), 0.5, 0.5, 3).array() < solid_share).cast<double>();
    oracle.wall_velocity = by_cell(kind.random_vectors(all.volume(), 0.02, 4), 3);
    const auto index = [&](const Eigen::Vector3d& position) {
      const Eigen::Vector3i at = position.cast<int>();
      return plbm::detail::flat_index(all, {at.x(), at.y(), at.z()});
    };
    solid = fluid->add_wall([&](const Eigen::Vector3d& at) { return oracle.is_wall[index(at)] != 0; },
                            [&](const Eigen::Vector3d& at) { return oracle.wall_velocity.col(index(at)); });
  }
  for (int step = 0; step < steps; ++step) {
    fluid->step(1);
    oracle.step();
    CHECK(distance(fluid->get(plbm::populations), oracle.populations()) <= kind.rounding());
    if (solid_share > 0) CHECK(distance(fluid->force_on(solid), oracle.wall_force) <= kind.rounding());
  }
}

TEST_CASE("laws/each step equals a plain two-grid code's, in awkward boxes") {
  const plbm::extents boxes[] = {
      // Rows that are shorter than a SIMD block, of whole blocks, and longer than a run of blocks.
      {1, 1, 1},
      {2, 2, 2},
      {1, 3, 2},
      {7, 5, 3},
      {16, 1, 2},
      {17, 2, 1},
      {31, 3, 2},
      {32, 2, 3},
      {149, 2, 2},
      // Rows that borrow from the next ones, and a batch that ends within a slab.
      {16, 6, 2},
      {17, 5, 2},
      {12, 6, 2},
      {8, 7, 1},
      {144, 9, 2},
      // Lines along y or z.
      {1, 49, 2},
      {1, 290, 1},
      {1, 1, 48},
      {3, 17, 2},
      {2, 3, 20}};
  for_each_variant([&](const variant& kind) {
    for (const plbm::extents cells : boxes) {
      check_against_oracle(kind, cells, 0, 3);
      check_against_oracle(kind, cells, 0.3, 3);
    }
  });
}

TEST_CASE("laws/a box of 70000 x 2 x 2 along each axis") {
  for_each_variant({.stencil = "d3q19", .precision = "float", .collision = "trt"}, [](const variant& kind) {
    for (const plbm::extents cells : {plbm::extents{70000, 2, 2}, {2, 70000, 2}, {2, 2, 70000}}) {
      check_against_oracle(kind, cells, 1e-4, 2);
    }
  });
}

TEST_CASE("laws/mass is conserved, and momentum grows by the force") {
  for_each_variant([](const variant& kind) {
    const setup options = awkward_setup(kind, {9, 7, 5});
    const auto fluid = random_fluid(kind, options);
    const auto volume = static_cast<double>(fluid->bounds().volume());
    const array mass = fluid->sum(plbm::density);
    const array momentum = fluid->sum(plbm::momentum_density);
    fluid->step(101);
    const array pushed = momentum / volume + 101 * plbm::detail::to_result(options.body_force);
    CHECK(distance(fluid->sum(plbm::density), mass) <= kind.rounding() / 100);
    CHECK(distance(fluid->sum(plbm::momentum_density) / volume, pushed) <= kind.rounding() / 100);
  });
}

TEST_CASE("laws/rounded weights do not make a uniform flow drift") {
  for_each_variant([](const variant& kind) {
    const auto fluid = kind.make({.cells = {1, 1, 1}, .viscosity = 0.01});
    const Eigen::Vector3d u = kind.vector(0.05, -0.03, 0.02);
    fluid->fill(plbm::velocity, u);
    fluid->step(20000);
    CHECK(distance(fluid->sum(plbm::velocity), u) <= kind.rounding());
    CHECK(distance(fluid->sum(plbm::density)[0], 1) <= kind.rounding());
  });
}

/// Axis a of the image is axis `from[a]` of the original, times `sign[a]`.
struct symmetry {
  std::array<int, 3> from;
  std::array<int, 3> sign;

  template <class Vector>
  [[nodiscard]] Vector turned(const Vector& v) const {
    return {sign[0] * v[from[0]], sign[1] * v[from[1]], sign[2] * v[from[2]]};
  }
  [[nodiscard]] plbm::extents turned(plbm::extents size) const {
    return {size[from[0]], size[from[1]], size[from[2]]};
  }

  [[nodiscard]] array turned(const variant& kind, plbm::extents size, const array& f) const {
    const plbm::box image(turned(size));
    const plbm::cell flip{sign[0] < 0 ? 1 : 0, sign[1] < 0 ? 1 : 0, sign[2] < 0 ? 1 : 0};
    array result(f.size());
    plbm::detail::in_flat_order(plbm::box(size), [&](plbm::cell at) {
      const auto source = plbm::detail::flat_index(plbm::box(size), at);
      const auto target = plbm::detail::flat_index(image, plbm::detail::wrapped(image, turned(at) - flip));
      for (int i = 0; i < kind.directions(); ++i) {
        const auto j = std::ranges::find(kind.velocities, turned(kind.velocities[i])) - kind.velocities.begin();
        result[target * kind.directions() + j] = f[source * kind.directions() + i];
      }
    });
    return result;
  }
};

TEST_CASE("laws/a turned or mirrored problem has the turned or mirrored answer") {
  const symmetry symmetries[] = {{{1, 0, 2}, {1, 1, 1}},  {{0, 1, 2}, {-1, 1, 1}}, {{1, 0, 2}, {1, -1, 1}},
                                 {{0, 1, 2}, {1, 1, -1}}, {{1, 2, 0}, {1, 1, 1}},  {{2, 1, 0}, {1, -1, -1}}};
  for_each_variant([&](const variant& kind) {
    const setup options = awkward_setup(kind, {7, 6, 5});
    const array start = kind.random_populations(plbm::box(options.cells).volume(), options.density, 5);
    const auto solve = [&](const symmetry& turn) {
      setup image = options;
      image.cells = turn.turned(options.cells);
      image.body_force = turn.turned(options.body_force);
      const auto fluid = kind.make(image);
      fluid->set(plbm::populations, turn.turned(kind, options.cells, start));
      fluid->add_wall(plbm::sphere{.center = turn.turned(plbm::vector3{0.8, 2.1, 0.4}), .radius = 1.7},
                      turn.turned(plbm::vector3(kind.vector(0.01, 0.02, -0.01))));
      fluid->step(5);
      return fluid->get(plbm::populations);
    };
    const array original = solve({{0, 1, 2}, {1, 1, 1}});
    for (const symmetry& turn : symmetries) {
      if (kind.dimensions == 2 && turn.from[2] != 2) continue;
      CHECK(distance(solve(turn), turn.turned(kind, options.cells, original)) <= kind.rounding());
    }
  });
}

TEST_CASE("laws/a cell's result does not depend on its place in a line, bit for bit") {
  for_each_variant([](const variant& kind) {
    for (const plbm::extents cells :
         {plbm::extents{149, 3, 2}, {48, 5, 1}, {13, 9, 1}, {1, 53, 2}, {3, 21, 2}}) {
      const setup options = awkward_setup(kind, cells);
      const plbm::box all(options.cells);
      const auto shifted = [&](const array& values) {
        const Eigen::MatrixXd from = by_cell(values, static_cast<int>(values.size() / all.volume()));
        Eigen::MatrixXd to = from;
        plbm::detail::in_flat_order(all, [&](plbm::cell at) {
          const plbm::cell image = plbm::detail::wrapped(all, at + plbm::cell{23, 19, 1});
          to.col(plbm::detail::flat_index(all, image)) = from.col(plbm::detail::flat_index(all, at));
        });
        return array(to.reshaped());
      };
      const auto solve = [&](const array& start) {
        const auto fluid = kind.make(options);
        fluid->set(plbm::populations, start);
        fluid->step(3);
        return std::pair{fluid->get(plbm::populations), fluid->get(plbm::pressure_tensor)};
      };
      const array start = kind.random_populations(all.volume(), options.density, 8);
      const auto [populations, pressure] = solve(start);
      const bool same = solve(shifted(start)) == std::pair{shifted(populations), shifted(pressure)};
      CHECK(same);
    }
  });
}

TEST_CASE("laws/a shear wave decays alike along an axis and a diagonal") {
  for_each_variant([](const variant& kind) {
    constexpr int side = 48;
    for (const Eigen::Vector3d& mode :
         {Eigen::Vector3d(1, 0, 0), Eigen::Vector3d(1, 1, 0), Eigen::Vector3d(1, 2, 0)}) {
      const auto fluid = kind.make({.cells = {side, side, 1}, .viscosity = 0.1});
      const Eigen::Vector3d k = 2 * std::numbers::pi / side * mode;
      const Eigen::Vector3d across = Eigen::Vector3d(-mode.y(), mode.x(), 0).normalized();
      Eigen::MatrixXd wave(3, side * side);
      plbm::detail::in_flat_order(fluid->bounds(), [&](plbm::cell at) {
        wave.col(at.x * side + at.y) = 1e-3 * std::sin(k.dot(plbm::detail::position_of(at))) * across;
      });
      fluid->set(plbm::velocity, wave.reshaped());
      fluid->step(50);
      const double before = fluid->get(plbm::velocity).dot(wave.reshaped());
      fluid->step(100);
      const double viscosity =
          std::log(before / fluid->get(plbm::velocity).dot(wave.reshaped())) / 100 / k.squaredNorm();
      CHECK(std::abs(viscosity / 0.1 - 1) < 0.1 * k.squaredNorm());  // the scheme's error is of order k²
    }
  });
}

TEST_CASE("laws/results repeat bit for bit, with any number of threads") {
  const int usual = omp_get_max_threads();
  const auto check = [](const variant& kind) {
    omp_set_num_threads(1);
    const std::vector<array> alone = busy_run(kind);
    for (const int threads : {2, 3, 7}) {
      omp_set_num_threads(threads);
      const bool same = busy_run(kind) == alone;
      CHECK(same);
    }
  };
  for_each_variant(check);
  for_each_thermal_variant(check);
  omp_set_num_threads(usual);
}

}  // namespace
}  // namespace test
