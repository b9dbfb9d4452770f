#include <io/study.hpp>
#include <support/catch.hpp>

#include <polylbm/io/progress.hpp>

#include <pty.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {
namespace {

using steps = std::vector<std::uint64_t>;

TEST_CASE("io/simulate equals plain steps, and runs each task at its multiples") {
  study planned(sample_kind());
  study plain(sample_kind());
  steps threes;
  steps fives;
  planned.furnish();
  const plbm::outcome ended = plbm::simulate(*planned.fluid, *planned.ions,
                                             {.last_step = 11,
                                              .tasks = {{3, [&] { threes.push_back(planned.fluid->steps()); }},
                                                        {5, [&] { fives.push_back(planned.ions->steps()); }}},
                                              .check_every = 4,
                                              .progress = nullptr});
  plain.furnish();
  plbm::step(*plain.fluid, *plain.ions, 11);
  CHECK(ended == plbm::outcome::finished);
  CHECK(threes == steps{0, 3, 6, 9});
  CHECK(fives == steps{0, 5, 10});
  CHECK(distance(planned.observed(), plain.observed()) == 0);
}

TEST_CASE("io/simulate stops at a steady state") {
  const auto channel = variants({.stencil = "d2q9", .precision = "double", .collision = "trt"})
                           .at(0)
                           .make({.cells = {1, 9}, .viscosity = 0.5, .body_force = {1e-5, 0}});
  channel->add_wall(plbm::cuboid{{0, 0, 0}, {1, 1, 1}});
  const auto flow = [&] { return channel->sum(plbm::velocity)[0]; };
  const plbm::steady_state goal{.value = flow, .tolerance = 1e-9, .every = 20};
  CHECK(plbm::simulate(*channel, {.last_step = 50, .until = goal, .progress = nullptr}) ==
        plbm::outcome::finished);
  CHECK(plbm::simulate(*channel, {.last_step = 10000, .until = goal, .progress = nullptr}) ==
        plbm::outcome::steady);
  CHECK(channel->steps() < 500);
  CHECK(distance(flow() / 1e-5, (8 * 8 * 8 + 8 / 2.0) / (12 * 0.5)) < 1e-8);
}

TEST_CASE("io/a value that decays to 0 is steady against its scale") {
  study run(flow_kind());
  const auto decaying = [&] { return std::exp2(-static_cast<double>(run.fluid->steps())); };
  plbm::steady_state goal{.value = decaying, .tolerance = 0x1p-10, .every = 1};
  CHECK(plbm::simulate(*run.fluid, {.last_step = 12, .until = goal, .progress = nullptr}) ==
        plbm::outcome::finished);
  goal.scale = 0x1p-10;
  CHECK(plbm::simulate(*run.fluid, {.last_step = 40, .until = goal, .progress = nullptr}) ==
        plbm::outcome::steady);
  CHECK(run.fluid->steps() == 21);
}

TEST_CASE("io/simulate saves on SIGTERM, and resumes without repeating a task") {
  const scratch_folder folder;
  const auto handler = std::signal(SIGTERM, SIG_IGN);
  steps seen;
  const auto job = [&](study& run, std::uint64_t stop_at) {
    plbm::checkpoint state = run.furnish().kept_in(folder / "state.h5");
    const auto note = [&] {
      seen.push_back(run.fluid->steps());
      if (seen.back() == stop_at) std::raise(SIGTERM);
    };
    return plbm::simulate(
        *run.fluid,
        {.last_step = 8, .tasks = {{1, note}}, .checkpoint = state, .resume = true, .progress = nullptr});
  };
  study first(flow_kind());
  study second(flow_kind());
  study plain(flow_kind());
  CHECK(job(first, 1) == plbm::outcome::interrupted);
  CHECK(first.fluid->steps() == 1);
  CHECK(job(second, 99) == plbm::outcome::finished);
  CHECK(job(first, 99) == plbm::outcome::finished);
  CHECK(seen == steps{0, 1, 2, 3, 4, 5, 6, 7, 8});
  plain.furnish().fluid->step(8);
  CHECK(distance(second.observed(), plain.observed()) == 0);
  CHECK(distance(first.observed(), plain.observed()) == 0);
  CHECK(std::signal(SIGTERM, handler) == SIG_IGN);
}

TEST_CASE("io/a run that blows up stops with the step and the cell, and keeps the good checkpoint") {
  const scratch_folder folder;
  study run(flow_kind());
  plbm::checkpoint state = run.furnish().kept_in(folder / "state.h5");
  const auto kick = [&] {
    if (run.fluid->steps() == 7)
      run.fluid->set(plbm::lasting_force, plbm::cell{5, 6, 3}, Eigen::Vector3d{1e4, 0, 0});
  };
  check_refused<std::runtime_error>(
      [&] {
        plbm::simulate(*run.fluid, {.last_step = 100,
                                    .tasks = {{7, kick}},
                                    .checkpoint = state,
                                    .save_every = 5,
                                    .progress = nullptr});
      },
      {"blown up by step 10", "cell ("});
  state.load();
  CHECK(run.fluid->steps() == 5);
  run.fluid->check();
}

TEST_CASE("io/a bad plan is refused before the first step") {
  const scratch_folder folder;
  study run(flow_kind());
  const auto following = [&](const plbm::plan& given) {
    return [&run, given] { plbm::simulate(*run.fluid, given); };
  };
  plbm::checkpoint lost = run.kept_in(folder / "no/such.h5");
  plbm::checkpoint foreign = run.kept_in(folder / "notes.h5");
  overwrite(folder / "notes.h5", "my notes");
  check_refused(following({}), {"last_step is 0"});
  check_refused(following({.last_step = 5, .tasks = {{0, [] {}}}}), {"interval", "0 steps"});
  check_refused(following({.last_step = 5, .tasks = {{1, {}}}}), {"no action"});
  check_refused(following({.last_step = 5, .until = plbm::steady_state{}}), {"no value"});
  check_refused(following({.last_step = 5, .resume = true}), {"no checkpoint"});
  check_refused<std::runtime_error>(following({.last_step = 5, .checkpoint = lost}), {"no/such.h5"});
  check_refused<std::runtime_error>(following({.last_step = 5, .checkpoint = foreign, .resume = true}),
                                    {"no HDF5"});
  CHECK(run.fluid->steps() == 0);
  CHECK(content_of(folder / "notes.h5") == "my notes");
}

/// Of a million cells at 100 steps a second.
void report_for(std::FILE* out, int seconds) {
  plbm::detail::progress_line progress(
      out, {.first_step = 0, .last_step = 1000000, .cells = 1000000, .may_end_early = false});
  for (int second = 1; second <= seconds; ++second) progress.update(100 * second, second);
  progress.finish("finished", 100 * seconds, seconds);
}

TEST_CASE("io/progress is a few plain lines in a file, and one line on a terminal") {
  const scratch_folder folder;
  report_for(plbm::detail::open_file(std::fopen((folder / "log").c_str(), "w")).get(), 45);
  CHECK(content_of(folder / "log") ==
        "step 1000 of 1000000, 100 MLUPS, 2 h 46 min left\nstep 2000 of 1000000, 100 MLUPS, 2 h 46 min left\n"
        "step 4000 of 1000000, 100 MLUPS, 2 h 46 min left\nfinished at step 4500 after 45 s, 100 MLUPS\n");

  int screen = 0;
  int program = 0;
  REQUIRE(openpty(&screen, &program, nullptr, nullptr, nullptr) == 0);
  report_for(plbm::detail::open_file(fdopen(program, "w")).get(), 2);
  std::string shown;
  for (char letter = 0; read(screen, &letter, 1) == 1;) shown += letter;
  close(screen);
  CHECK(shown.starts_with("\rstep 100 of 1000000, 100 MLUPS, 2 h 46 min left\x1b[K\rstep 200"));
  CHECK(shown.find('\n') == shown.size() - 1);
}

}  // namespace
}  // namespace test
