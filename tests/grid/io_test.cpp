#include <io/study.hpp>
#include <support/channel.hpp>
#include <support/colloids.hpp>
#include <support/ranks.hpp>
#include <support/warnings.hpp>

#include <polylbm/io/vtk_series.hpp>
#include <polylbm/png.hpp>

#include <csignal>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {
namespace {

/// All ranks use the first one's.
class shared_folder {
 public:
  shared_folder() : name_(own_ / "") {
    MPI_Bcast(name_.data(), static_cast<int>(name_.size()), MPI_CHAR, 0, all_ranks());
  }
  shared_folder(const shared_folder&) = delete;
  shared_folder& operator=(const shared_folder&) = delete;
  ~shared_folder() { MPI_Barrier(all_ranks()); }

  path operator/(const path& file) const { return name_ / file; }

 private:
  scratch_folder own_;
  std::string name_;
};

template <class Kind>
void check_checkpoints(const Kind& kind) {
  const shared_folder shared;
  const scratch_folder own;
  study alone(kind);
  alone.furnish().advance(3).kept_in(own / "alone.h5").save();
  if (everyone().rank() == 0) std::filesystem::copy(own / "alone.h5", shared / "alone.h5");
  const std::vector<array> expected = alone.advance(2).observed();
  const double tolerance = kind.single() ? 5 * kind.rounding() : 1e-12;

  study split(kind.on(everyone()));
  study resumed(kind.on(everyone()));
  split.furnish().advance(3).kept_in(shared / "split.h5").save();
  resumed.kept_in(shared / "split.h5").load();
  check_same(resumed.advance(2).observed(), split.advance(2).observed(), 0);
  CHECK(resumed.beads == split.beads);

  alone.kept_in(shared / "split.h5").load();
  check_same(alone.advance(2).observed(), expected, tolerance);
  resumed.kept_in(shared / "alone.h5").load();
  CHECK(std::abs(resumed.beads.cols() - alone.beads.cols() / everyone().size()) <= 1);
  check_same(resumed.advance(2).observed(), expected, tolerance);
}

TEST_CASE("mpi/a suspension resumes on the same ranks bit for bit, and on one") {
  const shared_folder shared;
  busy_colloids saved(plain_kind().on(everyone()));
  busy_colloids split(saved.kind);
  busy_colloids alone(plain_kind());
  crowd(saved);
  plbm::checkpoint(shared / "state.h5", *saved.advance(7).fluid).save();
  plbm::checkpoint(shared / "state.h5", *split.fluid).load();
  plbm::checkpoint(shared / "state.h5", *alone.fluid).load();
  const std::vector<array> expected = saved.advance(4).observed();
  check_same(split.advance(4).observed(), expected, 0);
  check_same(alone.advance(4).observed(), expected, 5 * saved.kind.rounding());
}

TEST_CASE("mpi/a checkpoint resumes bit for bit, and opens on another number of ranks") {
  for_each_variant({.precision = plain_kind().precision, .collision = "mrt", .thermal = true},
                   check_checkpoints<variant>);
  for_each_variant({.thermal = true, .storage = "moments"}, check_checkpoints<variant>);
  for (const char* const poisson : {"fft_poisson", "iterative_poisson"}) check_checkpoints(ion_kind(poisson));
}

TEST_CASE("mpi/a checkpoint of openings, smooth walls and slip opens on any split") {
  const warning_trap silence;
  const shared_folder shared;
  const busy_channel saved(flow_kind().on(everyone()));
  saved.fluid->step(3);
  plbm::checkpoint(shared / "state.h5", *saved.fluid).save();
  const std::vector<array> expected = saved.changed_and_observed();
  for_each_split(channel_cells, [&](const plbm::communicator& ranks) {
    const busy_channel loaded(flow_kind().on(ranks));
    plbm::checkpoint(shared / "state.h5", *loaded.fluid).load();
    check_same(loaded.changed_and_observed(), expected, 5 * flow_kind().rounding());
  });
}

TEST_CASE("mpi/a picture is that of one rank") {
  const shared_folder shared;
  const scratch_folder own;
  const auto drawn = [](const variant& kind, const path& file) {
    return plbm::write_png(file, plbm::output_field(*study(kind).furnish().fluid, plbm::density, ""),
                           {.normal = plbm::axis::y})
        .highest;
  };
  CHECK(drawn(flow_kind().on(everyone()), shared / "slice.png") == drawn(flow_kind(), own / "slice.png"));
  CHECK(content_of(shared / "slice.png") == content_of(own / "slice.png"));
}

TEST_CASE("mpi/SIGTERM on one rank saves and stops all") {
  const shared_folder shared;
  study run(flow_kind().on(everyone()));
  plbm::checkpoint state = run.furnish().kept_in(shared / "state.h5");
  const auto signal = [&] {
    if (is_last_rank() && run.fluid->steps() == 1) std::raise(SIGTERM);
  };
  CHECK(plbm::simulate(*run.fluid,
                       {.last_step = 99, .tasks = {{1, signal}}, .checkpoint = state, .progress = nullptr}) ==
        plbm::outcome::interrupted);
  run.advance(1);
  state.load();
  CHECK(run.fluid->steps() == 1);
}

TEST_CASE("mpi/a file that fails, fails on every rank") {
  const shared_folder shared;
  study run(flow_kind().on(everyone()));
  const plbm::output_field flow = plbm::output_field(*run.fluid, plbm::velocity, "");
  check_refused<std::runtime_error>([&] { run.kept_in(shared / "no/such.h5").save(); }, {"no/such.h5"});
  check_refused<std::runtime_error>([&] { run.kept_in(shared / "none.h5").load(); }, {"none.h5"});
  check_refused<std::runtime_error>([&] { plbm::write_png(shared / "no/such.png", flow); }, {"no/such.png"});
  check_refused<std::runtime_error>([&] { plbm::vtk_series(shared / "no/such.pvd", {flow}); }, {"no/such.pvd"});
  check_refused([&] { run.kept_in(shared / (is_last_rank() ? "a.h5" : "b.h5")).save(); }, {"ranks differ"});

  const std::string last_piece = "image.rank" + std::to_string(everyone().size() - 1) + ".vti";
  if (is_last_rank()) std::filesystem::create_directory(shared / last_piece);
  check_refused<std::runtime_error>([&] { plbm::write_vtk(shared / "image", {flow}); }, {last_piece});
  CHECK(!std::filesystem::exists(shared / "image.rank0.vti"));
  run.fluid->check();
}

}  // namespace
}  // namespace test
