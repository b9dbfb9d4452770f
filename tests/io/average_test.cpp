#include <io/study.hpp>
#include <support/each_variant.hpp>

#include <polylbm/io/time_average.hpp>
#include <polylbm/png.hpp>

#include <stdexcept>

namespace test {
namespace {

template <class Solver, class Quantity>
void check_average(study& run, const Solver& solver, Quantity which) {
  plbm::time_average average(solver, which);
  CHECK(average.variance().norm() == 0);
  average.sample();
  average.reset();
  Eigen::MatrixXd history(solver.get(which).size(), 5);
  for (int k = 0; k < history.cols(); ++k) {
    run.advance(1);
    average.sample();
    history.col(k) = solver.get(which);
  }
  const array mean = history.rowwise().mean();
  const array variance = (history.colwise() - mean).rowwise().squaredNorm() / 5;
  CHECK(average.samples() == 5);
  CHECK(distance(average.mean(), mean) < 1e-14);
  CHECK(distance(average.variance() / variance.maxCoeff(), variance / variance.maxCoeff()) < 1e-11);
  CHECK(average.mean(plbm::cell{6, 7, 4}) == average.mean().tail(mean.size() / solver.bounds().volume()));
  check_refused<std::out_of_range>([&] { (void)average.variance(plbm::cell{7, 0, 0}); }, {"outside"});
}

TEST_CASE("io/a time average has the mean and the variance of its samples") {
  study run(sample_kind());
  run.furnish();
  check_average(run, *run.fluid, plbm::pressure);
  check_average(run, *run.fluid, plbm::pressure_tensor);
  check_average(run, *run.ions, plbm::density_of({1}));
}

TEST_CASE("io/a time average goes on from a checkpoint, and is written in units") {
  const scratch_folder folder;
  study run(flow_kind());
  plbm::checkpoint state = run.furnish().kept_in(folder / "state.h5");
  plbm::time_average average(*run.fluid, plbm::velocity);
  state.keep("flow", average);
  const auto go_on = [&] {
    for (int step = 0; step < 3; ++step) {
      run.advance(1);
      average.sample();
    }
    return std::vector<array>{average.mean(), average.variance(), flat(average.samples())};
  };
  go_on();
  state.save();
  const std::vector<array> expected = go_on();
  state.load();
  CHECK(go_on() == expected);

  plbm::time_average other(*run.fluid, plbm::momentum_density);
  plbm::checkpoint mistaken(folder / "state.h5", *run.fluid);
  mistaken.keep("flow", other);
  check_refused<std::runtime_error>([&] { mistaken.load(); }, {"averages velocity", "momentum_density"});

  const std::string image =
      content_of(plbm::write_vtk(folder / "image", {average.mean_field(), average.variance_field()}));
  CHECK(image.find("\"mean_velocity\"") != std::string::npos);
  CHECK(image.find("\"variance_velocity\"") != std::string::npos);
  const plbm::units scale{.cell_size = 2, .time_step = 0.5};
  const auto highest = [&](const plbm::units& unit) {
    return plbm::write_png(folder / "slice.png", average.variance_field(), {.component = 0, .units = unit})
        .highest;
  };
  CHECK(distance(highest(scale) / highest({}), 16) < 1e-12);
}

}  // namespace
}  // namespace test
