#include <io/study.hpp>
#include <support/catch.hpp>

#include <sys/resource.h>

#include <csignal>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {
namespace {

/// A run that has saved itself and gone on. Whatever is refused must leave it as it is.
struct running_study {
  running_study() {
    run.furnish().advance(1).kept_in(file).save();
    good = content_of(file);
    before = run.advance(1).observed();
  }

  void check_load_refused(std::initializer_list<std::string_view> fragments) {
    check_refused<std::runtime_error>([&] { run.kept_in(file).load(); }, fragments);
    CHECK(distance(run.observed(), before) == 0);
  }

  scratch_folder folder;
  path file = folder / "state.h5";
  study run{sample_kind()};
  std::string good;
  std::vector<array> before;
};

TEST_CASE_METHOD(running_study, "io/a missing, empty, foreign or truncated checkpoint is refused") {
  std::filesystem::remove(file);
  CHECK(!run.kept_in(file).exists());
  check_load_refused({"state.h5", "No such file"});
  overwrite(file, "");
  check_load_refused({"empty"});
  overwrite(file, "x,y,z\n1,2,3\n");
  check_load_refused({"no HDF5 file"});
  for (const std::size_t length : {std::size_t{5}, std::size_t{700}, good.size() / 2, good.size() - 1}) {
    overwrite(file, good.substr(0, length));
    check_load_refused({"truncated"});
  }
}

TEST_CASE_METHOD(running_study, "io/a checkpoint loads while the program has it open in HDF5") {
  const plbm::detail::hdf5_handle opened = H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  run.kept_in(file).load();
  CHECK(run.fluid->steps() == 1);
}

TEST_CASE("io/a shear that 16 bits cannot resolve is not loaded into them") {
  const scratch_folder folder;
  study wide(flow_kind());
  wide.fluid->set_shear({}, plbm::steady_shear{.velocity = 1e-10});
  wide.kept_in(folder / "state.h5").save();
  study narrow(variants({.precision = "float16_float", .thermal = true}).at(0));
  check_refused<std::runtime_error>([&] { narrow.kept_in(folder / "state.h5").load(); },
                                    {"shear's speed", "wider"});
}

TEST_CASE_METHOD(running_study, "io/a checkpoint with a flipped bit is refused, or the bit was unused") {
  study reader(sample_kind());
  reader.kept_in(file).load();
  const std::vector<array> saved = reader.observed();
  std::mt19937 generator(good.size());
  int refusals = 0;
  constexpr int trials = 60;
  for (int trial = 0; trial < trials; ++trial) {
    std::string damaged = good;
    damaged[generator() % good.size()] ^= static_cast<char>(1U << generator() % 8);
    overwrite(file, damaged);
    try {
      reader.kept_in(file).load();
    } catch (const std::runtime_error& error) {
      CHECK(std::string(error.what()).find("corrupted") != std::string::npos);
      ++refusals;
    }
    CHECK(distance(reader.observed(), saved) == 0);
  }
  CHECK(refusals > trials / 2);
}

TEST_CASE_METHOD(running_study, "io/a checkpoint of another shape or stencil, or without a part, is refused") {
  study(sample_kind(), {8, 7, 5}).kept_in(file).save();
  check_load_refused({"8 x 7 x 5", "7 x 8 x 5"});
  study(flow_kind()).kept_in(file).save();
  check_load_refused({"no electrolyte"});

  study planar(variants({.stencil = "d2q9", .collision = "trt"}).at(0));
  planar.kept_in(file).save();
  study flat_box(flow_kind(), {study_cells.x, study_cells.y, 1});
  check_refused<std::runtime_error>([&] { flat_box.kept_in(file).load(); }, {"d2q9", "d3q19"});

  overwrite(file, good);
  const auto load_with = [&](const char* name, auto rows) {
    plbm::checkpoint state(file);
    state.keep(*run.fluid);
    state.keep(name, rows);
    state.load();
  };
  check_refused<std::runtime_error>([&] { load_with("other", array{}); }, {"no 'arrays/other'"});
  check_refused<std::runtime_error>([&] { load_with("beads", array{}); }, {"shape (11, 3)"});
  check_refused<std::runtime_error>([&] { load_with("beads", Eigen::Matrix3Xi{}); }, {"Float64", "Int32"});
  CHECK(distance(run.observed(), before) == 0);
}

TEST_CASE_METHOD(running_study, "io/a checkpoint that needs other policies is refused") {
  study periodic(ion_variants({.links = "d3q27", .poisson = "fft_poisson"}).at(0));
  check_refused<std::runtime_error>([&] { periodic.kept_in(file).load(); },
                                    {"does not suit", "iterative_poisson"});
  CHECK(periodic.fluid->steps() == 0);

  study(flow_kind()).furnish().kept_in(file).save();
  study cold(variants({.stencil = "d3q19", .collision = "mrt"}).at(0));
  check_refused<std::runtime_error>([&] { cold.kept_in(file).load(); }, {"does not suit", "thermal"});
}

TEST_CASE_METHOD(running_study, "io/a write that runs out of room leaves the last checkpoint") {
  const auto earlier_handler = std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  for (const rlim_t room : {rlim_t{0}, rlim_t{3000}, good.size() - 1}) {
    const auto save_in_little_room = [&] {
      const rlimit tight{room, usual.rlim_max};
      const std::unique_ptr<rlimit, void (*)(rlimit*)> restore(
          &usual, [](rlimit* limit) { setrlimit(RLIMIT_FSIZE, limit); });
      setrlimit(RLIMIT_FSIZE, &tight);
      run.kept_in(file).save();
    };
    check_refused<std::runtime_error>(save_in_little_room, {"cannot write", "state.h5", "too large"});
    CHECK(content_of(file) == good);
    CHECK(folder.files() == std::set<std::string>{"state.h5"});
  }
  std::signal(SIGXFSZ, earlier_handler);
}

TEST_CASE_METHOD(running_study, "io/bad names for a checkpoint and its parts are refused") {
  check_refused<std::runtime_error>([&] { run.kept_in(folder / "no/such.h5").save(); },
                                    {"no/such.h5", "No such"});
  check_refused<std::runtime_error>([&] { run.kept_in(folder / ".").save(); }, {"directory"});
  check_refused<std::runtime_error>([&] { run.kept_in("").save(); }, {"no name"});
  check_refused([&] { run.kept_in(file).keep("beads", run.beads); }, {"'beads' already"});
  check_refused([&] { run.kept_in(file).keep("a/b", run.beads); }, {"'a/b'", "'/'"});
  check_refused([&] { plbm::checkpoint(file).save(); }, {"keeps nothing"});
  CHECK(content_of(file) == good);
}

TEST_CASE_METHOD(running_study, "io/saving through a link keeps the link") {
  std::filesystem::create_symlink(file, folder / "latest.h5");
  run.kept_in(folder / "latest.h5").save();
  CHECK(std::filesystem::is_symlink(folder / "latest.h5"));
  CHECK(content_of(file) != good);
}

}  // namespace
}  // namespace test
