// `io_scenes SCENE FOLDER [ranks]` writes files for the Python tests, with the accessors' values beside them.

#include <io/sample_world.hpp>
#include <io/study.hpp>

#include <polylbm/io/vtk_series.hpp>
#include <polylbm/mpi.hpp>

#include <cstdio>
#include <exception>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace test {
namespace {

constexpr const char* odd_name = "l'été \"<&>\"";

struct stage {
  path folder;
  plbm::communicator ranks;

  void expect(const std::string& name, const array& values) const {
    if (ranks.rank() == 0)
      overwrite(folder / (name + ".f64"),
                {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
  }

  void expect_fields_of(const study& run) const {
    expect("populations", run.fluid->get(plbm::populations));
    expect("velocity", run.fluid->get(plbm::velocity));
    expect("pressure_tensor", run.fluid->get(plbm::pressure_tensor));
    expect("is_wall", run.fluid->get(plbm::is_wall));
    expect("density", run.ions->density({2}));
    expect("potential", run.ions->get(plbm::potential));
    expect("beads", run.beads.reshaped());
  }
};

void files(const stage& here) {
  study run(sample_kind().on(here.ranks));
  run.furnish().advance(3);
  const std::vector<plbm::output_field> fields{plbm::output_field(*run.fluid, plbm::velocity, ""),
                                               plbm::output_field(*run.fluid, plbm::pressure_tensor, odd_name),
                                               plbm::output_field(*run.ions, plbm::density_of({2}), ""),
                                               plbm::output_field(*run.ions, plbm::potential, "")};
  plbm::write_vtk(here.folder / odd_name, fields);
  plbm::write_vtk(here.folder / "part.vti", fields,
                  {.region = plbm::box{{1, 3, 2}, {6, 8, 4}}, .units = {2, 0.25, 3, 5}});
  here.expect_fields_of(run);
  run.kept_in(here.folder / "state.h5").save();
}

void bodies(const stage& here) {
  const auto fluid = flow_kind().on(here.ranks).make({.cells = {16, 14, 12}, .viscosity = 0.1});
  plbm::suspension colloids(*fluid);
  plbm::write_vtk(here.folder / "none", colloids);
  colloids.add({.shape = plbm::sphere{{-3, 4, 5}, 2.5}, .velocity = {0.01, 0.02, 0}});
  colloids.add({.shape = plbm::ellipsoid{{4, 9, 3}, {4, 2, 2}, {0, 1, 0}}, .angular_velocity = {0, 0, 0.01}});
  plbm::write_vtk(here.folder / "bodies.vtp", colloids, {.units = {2, 0.25}});
}

/// A job for a queue. On one rank it prints each step and waits for a key, so that a test can choose its
/// moment.
void job(const stage& here) {
  study run(flow_kind().on(here.ranks), {24, 16, 12});
  plbm::checkpoint state = run.furnish().kept_in(here.folder / "state.h5");
  plbm::vtk_series series(here.folder / odd_name, {plbm::output_field(*run.fluid, plbm::velocity, "")},
                          {.units = {.time_step = 0.1}});
  const auto wait_for_input = [&] {
    if (here.ranks.size() > 1) return;
    std::printf("%d\n", static_cast<int>(run.fluid->steps()));
    std::fflush(stdout);
    std::getchar();
  };
  const plbm::outcome ended =
      plbm::simulate(*run.fluid, {.last_step = 40,
                                  .tasks = {{4, [&] { series.write(); }}, {1, wait_for_input}},
                                  .checkpoint = state,
                                  .save_every = 5,
                                  .resume = true});
  if (ended == plbm::outcome::finished) here.expect("observed", joined(run.observed()));
}

void load(const stage& here) { study(sample_kind().on(here.ranks)).kept_in(here.folder / "state.h5").load(); }

/// Makes the files that stand for a format version in the tests.
void sample(const stage& here) {
  const auto write = [&]<class Run>(std::type_identity<Run>, const auto& kind, const std::string& name) {
    Eigen::VectorXf later = joined(Run(kind).furnish().advance(5).observed()).template cast<float>();
    Eigen::VectorXf then = joined(Run(kind).furnish().advance(3).observed()).template cast<float>();
    Run run(kind);
    plbm::checkpoint state = run.furnish().advance(3).kept_in(here.folder / name);
    state.keep_common("observed", then);
    state.keep_common("observed two steps later", later);
    state.save();
  };
  const std::string version = "version_" + std::to_string(plbm::detail::checkpoint_version);
  write(std::type_identity<study>(), flow_kind(), version + "_flow.h5");
  write(std::type_identity<study>(), sample_kind(), version + "_ions.h5");
  write(std::type_identity<sample_world>(), "populations", version + "_channel.h5");
  write(std::type_identity<sample_world>(), "moments", version + "_bodies.h5");
}

}  // namespace
}  // namespace test

int main(int argc, char** argv) try {
  polylbm::on_warning([](std::string_view /*message*/) {});  // the study's walls overlap, and so pump a little
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::map<std::string, std::function<void(const test::stage&)>> scenes{{"files", test::files},
                                                                              {"bodies", test::bodies},
                                                                              {"job", test::job},
                                                                              {"load", test::load},
                                                                              {"sample", test::sample}};
  const bool split = words.size() > 2;
  if (split) MPI_Init(&argc, &argv);
  scenes.at(words.at(0))(
      {words.at(1), split ? polylbm::communicator(MPI_COMM_WORLD) : polylbm::communicator{}});
  if (split) MPI_Finalize();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
