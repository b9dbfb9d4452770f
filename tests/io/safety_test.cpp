#include <io/study.hpp>
#include <support/catch.hpp>
#include <support/warnings.hpp>

#include <filesystem>
#include <limits>
#include <stdexcept>

namespace test {
namespace {

struct saved_fluid {
  scratch_folder folder;
  path file = folder / "state.h5";
  variant kind = variants({.stencil = "d3q19", .collision = "trt"}).at(0);
  std::unique_ptr<tested_fluid> fluid = kind.make({.cells = {3, 4, 5}, .viscosity = 0.1});
  plbm::checkpoint state{file, *fluid};

  void run_to(tested_fluid& which, int last_step) const {
    plbm::checkpoint anew(file, which);
    plbm::simulate(which, {.last_step = last_step, .checkpoint = anew, .resume = true, .progress = nullptr});
  }
};

TEST_CASE_METHOD(saved_fluid, "io/a second phase that resumes keeps what was set after the first") {
  warning_trap warnings;
  run_to(*fluid, 10);
  fluid->set_body_force({1e-5, 0, 0});
  run_to(*fluid, 20);
  CHECK(distance(fluid->conserved_momentum()[0], 60 * 1e-4) <= kind.rounding());
  warnings.check({});

  const auto restarted = kind.make({.cells = {3, 4, 5}, .viscosity = 0.2});
  run_to(*restarted, 30);
  warnings.check({"viscosity 0.1 instead of viscosity 0.2", "body_force (1e-05, 0, 0)", "load()"});
  CHECK(!state.is_current());
  run_to(*fluid, 5);
  CHECK((fluid->steps() == 30 && state.is_current()));

  fluid->set_viscosity(0.3);
  state.load();
  CHECK(fluid->viscosity() == 0.1);
  fluid->step();
  CHECK(!state.is_current());
}

TEST_CASE_METHOD(saved_fluid, "io/a run warns if its checkpoint leaves out a solver") {
  const ion_variant ion_kind = ion_variants({}).at(0);
  const auto run = [&](bool keeps_ions) {
    const auto solvent = ion_kind.solvent().make({.cells = {3, 4, 5}, .viscosity = 0.1});
    const auto ions = ion_kind.make({.cells = {3, 4, 5}});
    plbm::checkpoint kept(file, *solvent);
    if (keeps_ions) kept.keep(*ions);
    plbm::simulate(
        *solvent, *ions,
        {.last_step = 4, .checkpoint = kept, .save_every = 1, .resume = !keeps_ions, .progress = nullptr});
  };
  warning_trap warnings;
  run(true);
  warnings.check({});
  run(false);
  warnings.check({"does not keep the electrolyte"});
  std::filesystem::remove(file);
  run(false);
  warnings.check({"does not keep the electrolyte"});
}

TEST_CASE_METHOD(saved_fluid, "io/writers of one file keep apart, and a file keeps its mode") {
  using std::filesystem::perms;
  overwrite(folder / "state.h5.part", "from a run that was killed");
  state.save();
  std::filesystem::permissions(file, perms::owner_read | perms::owner_write);
  const std::string saved = content_of(file);
  {
    plbm::detail::replacement other(file);
    other.append("half of a");
    state.save();
    other.append(" file");
    CHECK(content_of(file).size() == saved.size());
    CHECK(content_of(other.draft()) == "half of a file");
  }
  CHECK(folder.files() == std::set<std::string>{"state.h5"});
  CHECK(std::filesystem::status(file).permissions() == (perms::owner_read | perms::owner_write));
  CHECK_NOTHROW(state.load());
}

TEST_CASE_METHOD(saved_fluid, "io/a state that is not finite does not replace the last good one") {
  std::vector<double> own{std::numeric_limits<double>::quiet_NaN()};
  state.keep_common("marks", own);
  state.save();
  const std::string good = content_of(file);
  fluid->set(plbm::velocity, kind.random_vectors(60, 5, 1));
  fluid->step(3000);
  REQUIRE(!fluid->get(plbm::density).allFinite());
  check_refused<std::runtime_error>([&] { state.save(); }, {"fluid/deviations", "not finite"});
  CHECK(content_of(file) == good);
  CHECK(folder.files().size() == 1);
}

TEST_CASE_METHOD(saved_fluid, "io/values that a precision cannot hold are refused, and nothing changes") {
  std::vector<double> wide{1, 1e300};
  state.keep_common("numbers", wide);
  fluid->fill(plbm::density, 100);
  state.save();

  const auto narrow = variants({.precision = "float16_float", .thermal = true})
                          .at(0)
                          .make({.cells = {3, 4, 5}, .viscosity = 0.3});
  check_refused<std::runtime_error>([&] { plbm::checkpoint(file, *narrow).load(); },
                                    {"fluid/deviations", "wider"});
  CHECK((narrow->viscosity() == 0.3 && narrow->sum(plbm::density)[0] == 60));

  std::vector<float> numbers{7};
  plbm::checkpoint arrays(file);
  arrays.keep_common("numbers", numbers);
  check_refused<std::runtime_error>([&] { arrays.load(); }, {"arrays/numbers", "1e+300"});
  CHECK(numbers == std::vector<float>{7});
}

TEST_CASE("io/a handle from after the save names nothing after the load") {
  const scratch_folder folder;
  study run(sample_kind());
  const plbm::checkpoint state = run.furnish().kept_in(folder / "state.h5");
  state.save();
  const plbm::cuboid spot{{5, 1, 0}, {6, 2, 1}};
  const plbm::wall late_wall = run.fluid->add_wall(spot);
  const plbm::boundary late_boundary = run.ions->add_boundary(spot, plbm::no_flux{});
  state.load();
  CHECK(run.fluid->add_wall(spot) != late_wall);
  CHECK(run.ions->add_boundary(spot, plbm::no_flux{}) != late_boundary);
  check_refused([&] { run.fluid->remove_wall(late_wall); }, {"does not exist"});
}

TEST_CASE_METHOD(saved_fluid, "io/pumped mass is counted across a checkpoint") {
  const warning_trap silence;
  fluid->add_wall(plbm::plane{{0, 0, 1}, {0, 0, 1}}, {0, 0, 0.001});
  fluid->add_wall(plbm::plane{{0, 0, 4}, {0, 0, -1}});
  fluid->step(400);
  state.save();
  const auto resumed = kind.make({.cells = {3, 4, 5}, .viscosity = 0.1});
  plbm::checkpoint(file, *resumed).load();
  resumed->step(190);
  CHECK_NOTHROW(resumed->check());
  resumed->step(20);
  check_refused<std::runtime_error>([&] { resumed->check(); }, {"wall 1", "20.3 %"});
}

}  // namespace
}  // namespace test
