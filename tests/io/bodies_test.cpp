#include <io/study.hpp>
#include <support/charged_colloids.hpp>

#include <polylbm/io/vtk_series.hpp>

#include <stdexcept>
#include <string>
#include <vector>

namespace test {
namespace {

TEST_CASE("io/a suspension resumes bit for bit") {
  const scratch_folder folder;
  const auto check = [&](const variant& kind) {
    for (const int before : {0, 11}) {
      busy_colloids unbroken(kind);
      busy_colloids saved(kind);
      busy_colloids loaded(kind);
      crowd(unbroken);
      crowd(saved);
      plbm::checkpoint(folder / "state.h5", *saved.advance(before).fluid, saved.bodies).save();
      loaded.bodies.add({.shape = ball(kind, {9, 9, 9}, 4)});
      plbm::checkpoint(folder / "state.h5", *loaded.fluid, loaded.bodies).load();
      CHECK(distance(loaded.observed(), saved.observed()) == 0);
      const std::vector<array> expected = unbroken.advance(before + 9).observed();
      CHECK(distance(loaded.advance(9).observed(), expected) == 0);
      CHECK(distance(saved.advance(9).observed(), expected) == 0);
      CHECK(loaded.bodies.bodies() == saved.bodies.bodies());
    }
  };
  for_each_noisy_lattice(check);
  for_each_mixed_variant(check);
}

TEST_CASE("io/charged bodies under shear resume bit for bit, and simulate steps them") {
  const scratch_folder folder;
  for_each_solver([&](const ion_variant& kind) {
    charged_colloids unbroken(kind);
    charged_colloids saved(kind);
    charged_colloids loaded(kind);
    saved.furnish().shear().advance(3);
    plbm::checkpoint(folder / "state.h5", *saved.fluid, saved.bodies, *saved.ions).save();
    const plbm::checkpoint state(folder / "state.h5", *loaded.fluid, loaded.bodies, *loaded.ions);
    state.load();
    CHECK(distance(loaded.observed(), saved.observed()) == 0);
    state.load();
    plbm::simulate(*loaded.fluid, loaded.bodies, *loaded.ions, {.last_step = 8, .progress = nullptr});
    CHECK(distance(loaded.observed(), unbroken.furnish().shear().advance(8).observed()) == 0);
  });
}

TEST_CASE("io/ions that have yet to hear of the shear's end load with a solid at its plane") {
  const scratch_folder folder;
  charged_colloids run(ion_variants({.poisson = "fft_poisson"}).at(0));
  run.furnish().shear().advance(1).fluid->stop_shear();
  run.ions->add_boundary(plbm::cuboid{{10, 0, 3}, {12, 1, 5}}, plbm::no_flux{});
  const plbm::checkpoint state(folder / "state.h5", *run.fluid, run.bodies, *run.ions);
  state.save();
  const std::vector<array> expected = run.advance(2).observed();
  state.load();
  CHECK(distance(run.advance(2).observed(), expected) == 0);
}

TEST_CASE("io/open ends and smooth solids resume bit for bit") {
  const scratch_folder folder;
  for_each_solver([&](const ion_variant& kind) {
    salt_channel saved(kind);
    salt_channel loaded(kind);
    loaded.post = saved.furnish().advance(3).post;
    plbm::checkpoint(folder / "state.h5", *saved.fluid, *saved.ions).save();
    plbm::checkpoint(folder / "state.h5", *loaded.fluid, *loaded.ions).load();
    CHECK(distance(loaded.advance(4).observed(), saved.advance(4).observed()) == 0);
  });
}

TEST_CASE("io/a file's bodies are never dropped, and one without any empties a suspension") {
  const scratch_folder folder;
  busy_colloids run(flow_kind());
  plbm::checkpoint(folder / "empty.h5", *run.fluid).save();
  plbm::checkpoint(folder / "full.h5", *run.furnish().advance(2).fluid).save();
  const auto plain = run.kind.make({.cells = run.fluid->cells(), .viscosity = 0.3});
  check_refused<std::runtime_error>([&] { plbm::checkpoint(folder / "full.h5", *plain).load(); },
                                    {"suspension"});
  check_refused([&] { plbm::checkpoint(folder / "full.h5", *plain, run.bodies); }, {"its fluid"});
  CHECK(plain->viscosity() == 0.3);

  plbm::checkpoint(folder / "empty.h5", *run.fluid, run.bodies).load();
  CHECK(run.bodies.size() == 0);
  CHECK(run.fluid->sum(plbm::is_wall)[0] == 0);
  CHECK(run.furnish().advance(1).bodies.bodies()[0] == plbm::body{4});
}

TEST_CASE("io/simulate steps a suspension, and a series lists its frames") {
  const scratch_folder folder;
  busy_colloids planned(flow_kind());
  busy_colloids plain(flow_kind());
  plbm::vtk_series series(folder / "bodies.pvd", planned.furnish().bodies);
  const plbm::steady_state never{[&] { return static_cast<double>(planned.fluid->steps()); }, 1e-6, 2};
  plbm::simulate(
      *planned.fluid, planned.bodies,
      {.last_step = 7, .until = never, .tasks = {{3, [&] { series.write(); }}}, .progress = nullptr});
  CHECK(distance(planned.observed(), plain.furnish().advance(7).observed()) == 0);
  CHECK(content_of(folder / "bodies.pvd").find("bodies_00000006.vtp") != std::string::npos);
  CHECK(content_of(folder / "bodies_00000006.vtp").find("NumberOfPoints=\"3\"") != std::string::npos);
}

}  // namespace
}  // namespace test
