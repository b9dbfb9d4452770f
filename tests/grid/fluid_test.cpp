#include <geometry/random_chambers.hpp>
#include <grid/runs.hpp>
#include <support/channel.hpp>
#include <support/colloids.hpp>
#include <support/warnings.hpp>

namespace test {
namespace {

TEST_CASE("mpi/walls, noise and particles agree with one rank") {
  for_each_noisy_lattice(
      [](const variant& kind) { check_splits(kind, uneven_cells(kind), walls_and_particles); });
}

TEST_CASE("mpi/openings, smooth walls, slip and time averages agree with one rank") {
  const warning_trap silence;
  const auto check = [](const variant& each) {
    check_splits(each, each.cells(channel_cells.x, channel_cells.y, channel_cells.z), [](const variant& kind) {
      const busy_channel run(kind);
      plbm::time_average average(*run.fluid, plbm::velocity);
      average.sample();
      std::vector<array> found = run.changed_and_observed();
      average.sample();
      found.push_back(average.variance());
      return found;
    });
  };
  for_each_noisy_lattice(check);
  for_each_mixed_variant(check);
}

TEST_CASE("mpi/chambers join across the ranks' faces, edges and corners") {
  for_each_split({13, 11, 9}, [](const plbm::communicator& ranks) {
    check_chambers<plbm::d3q19>({{13, 11, 9}, ranks}, 0.14);
    check_chambers<plbm::d3q27>({{13, 11, 9}, ranks}, 0.1);
  });
}

TEST_CASE("mpi/bodies cross the ranks' borders and the shear plane as on one rank") {
  for_each_noisy_lattice([](const variant& each) {
    const auto [x, y, z] = busy_colloids::cells;
    const auto run = [](const variant& kind) {
      busy_colloids colloids(kind);
      crowd(colloids);
      colloids.advance(6).bodies.remove({3});
      colloids.bodies.add({.shape = ball(kind, {12.3, 11.5, 3}, 2), .velocity = kind.vector(0.01, 0, 0)});
      colloids.bodies.set(plbm::external_torque, Eigen::Vector3d(0, 0, 0.01).replicate(1, 3).eval());
      std::vector<array> found = colloids.advance(6).observed();
      found.emplace_back(colloids.fluid->force_on({1}) / 100);
      return found;
    };
    check_splits(each, each.cells(x, y, z), run, 1e-11);
  });
}

TEST_CASE("mpi/mixed precisions round as on one rank") {
  for_each_mixed_variant([](const variant& each) {
    check_splits(each, uneven_cells(each), walls_and_particles);
    const auto run = [](const variant& kind) {
      const auto fluid = random_fluid(kind, awkward_setup(kind, {141, 9, 5}));
      fluid->set_shear({}, plbm::steady_shear{0.03, 4.3});
      fluid->step(3);
      return std::vector{fluid->get(plbm::populations)};
    };
    const std::vector<array> alone = run(each);
    for_each_split({141, 9, 5},
                   [&](const plbm::communicator& ranks) { check_same(run(each.on(ranks)), alone, 0); });
  });
}

TEST_CASE("mpi/every variant agrees with one rank") {
  for (const bool thermal : {false, true}) {
    for_each_variant({.thermal = thermal}, [](const variant& kind) {
      const auto run = [](const variant& placed) {
        setup options = awkward_setup(placed, {71, 9, 5});
        options.kT = placed.thermal ? 1e-5 : 0;
        const auto fluid = random_fluid(placed, options);
        fluid->step(3);
        return std::vector{fluid->get(plbm::populations)};
      };
      check_same(run(kind.on(everyone())), run(kind), 0);
    });
  }
}

TEST_CASE("mpi/parts may be one cell thick, or long enough for an interior across x") {
  const int ranks = everyone().size();
  for (const plbm::extents cells : {plbm::extents{ranks, 2, 3}, {2, ranks + 1, 2}, {67 * ranks, 3, 2}}) {
    check_splits(plain_kind(), cells, [&](const variant& kind) {
      const auto fluid = random_fluid(kind, awkward_setup(kind, cells));
      const plbm::wall grain = fluid->add_wall(plbm::cuboid{{0, 0, 0}, {1, 1, 1}}, {0.01, 0.02, 0});
      fluid->step(3);
      return std::vector<array>{fluid->get(plbm::populations), fluid->force_on(grain)};
    });
  }
}

TEST_CASE("mpi/shear agrees with one rank, whichever axis is split") {
  for_each_noisy_lattice([](const variant& each) {
    if (!each.keeps_moments() && each.precision != plain_kind().precision) return;
    for (const plbm::shear_axes axes : all_shear_axes(each)) {
      check_splits(each, uneven_cells(each), [&](const variant& kind) {
        setup options = awkward_setup(kind, uneven_cells(kind));
        options.kT = 1e-5;
        const auto fluid = random_fluid(kind, options);
        fluid->add_wall(plbm::cuboid{{1, 1, kind.dimensions - 2}, {3, 7, 5}});
        // The offset leaps over ranks and around the box, and is a whole number at first.
        fluid->set_shear(axes, [](double time) {
          return plbm::shear_state{4.3 * (time - 1) * (2.5 - time), 0.02};
        });
        const particle_share share{kind.among.size() > 1};
        const Eigen::Matrix3Xd positions = share.passed(by_cell(random_array(3 * 40, 0, 30, 7), 3));
        fluid->step(3);
        const array forces = share.kept(fluid->friction_on(positions, 0 * positions, 0.1));
        fluid->set_shear(axes, plbm::steady_shear{-0.03});
        fluid->step(2);
        return std::vector<array>{fluid->get(plbm::populations), forces};
      });
    }
  });
}

TEST_CASE("mpi/the shear's shift acts at the box's face and at no other") {
  const variant kind = plain_kind();
  const int rows = 6 * everyone().size();
  const plbm::communicator ranks(all_ranks(), {.split = plbm::extents{1, everyone().size(), 1}});
  const auto inner_rows = [&](bool sheared) {
    const auto fluid = random_fluid(kind.on(ranks), awkward_setup(kind, {7, rows, 2}));
    if (sheared) fluid->set_shear({}, plbm::shear_state{2.4, 0.05});
    fluid->step(2);
    return fluid->get(plbm::populations, {{0, 2, 0}, {7, rows - 2, 2}});
  };
  CHECK(inner_rows(true) == inner_rows(false));
}

/// The lowest cell of the last rank, which has other ranks behind it along every axis that is split.
plbm::cell inner_corner(const tested_fluid& fluid) {
  plbm::cell corner = fluid.local_bounds().lower;
  MPI_Bcast(&corner, sizeof corner, MPI_BYTE, everyone().size() - 1, all_ranks());
  return corner;
}

TEST_CASE("mpi/a wall on a rank's edge keeps the mass") {
  const variant kind = plain_kind();
  for_each_split(uneven_cells(kind), [&](const plbm::communicator& ranks) {
    const auto fluid = random_fluid(kind.on(ranks), awkward_setup(kind, uneven_cells(kind)));
    const Eigen::Vector3d corner = plbm::detail::position_of(inner_corner(*fluid)).array() - 0.5;
    fluid->add_wall(plbm::cuboid{corner, corner.array() + 2});
    fluid->step(1);
    fluid->add_wall(plbm::cuboid{corner.array() - 1, corner});
    const array mass = fluid->sum(plbm::density);
    fluid->step(10);
    CHECK(fluid->sum(plbm::is_wall)[0] == 9);
    CHECK(distance(fluid->sum(plbm::density), mass) <= kind.rounding());
  });
}

TEST_CASE("mpi/a value that is set on an edge is seen across it at once") {
  const variant kind = plain_kind();
  for_each_split(uneven_cells(kind), [&](const plbm::communicator& ranks) {
    const auto fluid = kind.on(ranks).make({.cells = uneven_cells(kind), .viscosity = 0.1});
    const auto whole = kind.make({.cells = uneven_cells(kind), .viscosity = 0.1});
    const plbm::cell corner = inner_corner(*fluid);
    const Eigen::Matrix3Xd between = plbm::detail::position_of(corner).array() - 0.5;
    for (const double speed : {0.01, 0.03}) {  // at both parities
      const array flow = Eigen::Vector3d{speed, 0, -speed};
      for (tested_fluid* const each : {fluid.get(), whole.get()}) {
        each->fill(plbm::velocity, array::Zero(3));
        each->set(plbm::velocity, corner, flow);
        CHECK(distance(each->get(plbm::velocity, corner), flow) <= kind.rounding());
        CHECK(distance(each->velocity_at(between, {}), flow / 8) <= kind.rounding());
        each->step(1);
      }
      CHECK(fluid->get(plbm::populations) == whole->get(plbm::populations));
    }
  });
}

TEST_CASE("mpi/a particle on a corner of the split gives all of its force") {
  const variant kind = plain_kind();
  for_each_split(uneven_cells(kind), [&](const plbm::communicator& ranks) {
    const auto fluid = kind.on(ranks).make({.cells = uneven_cells(kind), .viscosity = 0.1});
    const Eigen::Matrix3Xd position = plbm::detail::position_of(inner_corner(*fluid)).array() - 0.5;
    const Eigen::Matrix3Xd force = Eigen::Vector3d{0.008, -0.016, 0.024};
    const int count = ranks.rank() == 0 ? 1 : 0;
    fluid->spread(position.leftCols(count), force.leftCols(count), {});
    CHECK(distance(fluid->sum(plbm::queued_force), force) <= kind.rounding());
    CHECK(distance(fluid->get(plbm::queued_force, inner_corner(*fluid)), force / 8) <= kind.rounding());
  });
}

TEST_CASE("mpi/a rank reads and writes its own part") {
  const variant kind = plain_kind().on(everyone());
  const auto fluid = random_fluid(kind, awkward_setup(kind, uneven_cells(kind)));
  const plbm::box own = fluid->local_bounds();
  const auto level = [](const Eigen::Vector3d& at) { return 1 + at.dot(Eigen::Vector3d{0.01, 0.002, 0.0003}); };
  fluid->set(plbm::density, own, sampled(own, level));
  if (is_last_rank()) CHECK(distance(fluid->get_local(plbm::density), sampled(own, level)) <= kind.rounding());
  CHECK(distance(fluid->get(plbm::density), sampled(fluid->bounds(), level)) <= kind.rounding());

  std::int64_t cells = own.volume();
  MPI_Allreduce(MPI_IN_PLACE, &cells, 1, MPI_INT64_T, MPI_SUM, all_ranks());
  CHECK(cells == fluid->bounds().volume());
}

TEST_CASE("mpi/a rank holds little more than its share") {
  const setup options{.cells = {96, 96, 96}, .viscosity = 0.1};
  const auto whole = static_cast<double>(plain_kind().make(options)->bytes());
  CHECK(static_cast<double>(plain_kind().on(everyone()).make(options)->bytes()) <
        1.3 * whole / everyone().size());
}

TEST_CASE("mpi/the flicker goes as on one rank") {
  check_splits(plain_kind(), {6, 8, 4}, [](const variant& kind) {
    const auto fluid = random_fluid(kind, awkward_setup(kind, {6, 8, 4}));
    fluid->add_wall(plbm::sphere{{3, 4, 0}, 1.7}, {0.01, 0.02, 0});
    fluid->remove_flicker();
    return std::vector<array>{fluid->get(plbm::populations)};
  });
}

}  // namespace
}  // namespace test
