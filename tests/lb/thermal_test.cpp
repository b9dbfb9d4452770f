#include <support/each_variant.hpp>
#include <support/plain_fluid.hpp>

#include <cmath>

namespace test {
namespace {

TEST_CASE("thermal/at kT = 0 it is the plain collision, and kT can change between steps") {
  for_each_thermal_variant([](const variant& kind) {
    const setup options = awkward_setup(kind, {5, 3, 2});
    const auto fluid = random_fluid(kind, options);
    for (const double kT : {0.0, 1e-4, 0.0}) {
      plain_fluid oracle(kind, options, fluid->get(plbm::populations));
      fluid->set_kT(kT);
      fluid->step(1);
      oracle.step();
      const double departure = distance(fluid->get(plbm::populations), oracle.populations());
      CHECK((kT == 0 ? departure <= kind.rounding() : departure > 1e-3));
      CHECK(distance(fluid->sum(plbm::density)[0], oracle.f.sum()) <= kind.rounding());
    }
    check_refused([&] { fluid->set_kT(-1); }, {"kT is -1"});
    fluid->set_kT(0.5);
    fluid->step(20);
    check_refused<std::runtime_error>([&] { fluid->check(); }, {"Likely cause: kT is 0.5"});
  });
  for_each_lattice([](const variant& kind) {
    check_refused([&] { kind.make({.cells = {1}, .viscosity = 1})->set_kT(1e-5); },
                  {"kT is 1e-05", "thermal<trt>"});
  });
}

TEST_CASE("thermal/noise conserves each cell's mass and momentum") {
  for_each_thermal_variant([](const variant& kind) {
    const auto fluid = kind.make({.cells = {1, 1, 1}, .viscosity = 0.1, .density = 2, .kT = 1e-4});
    fluid->step(50);
    CHECK(distance(fluid->sum(plbm::density)[0], 2) <= kind.rounding() / 10);
    CHECK(fluid->sum(plbm::momentum_density).norm() <= kind.rounding() / 10);
  });
}

TEST_CASE("statistics/populations fluctuate independently, each with variance 3 w rho kT") {
  for_each_thermal_variant([](const variant& kind) {
    setup options = awkward_setup(kind, {15, kind.dimensions == 3 ? 5 : 25, 5});
    options.body_force = {};
    options.viscosity = 0.3;
    options.kT = 1e-6;
    const auto fluid = kind.make(options);
    constexpr int samples = 60;
    const int q = kind.directions();
    const array spread = (3 * options.density * options.kT * kind.weights).cwiseSqrt();
    Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(q, q);
    fluid->step(200);
    for (int sample = 0; sample < samples; ++sample) {
      fluid->step(20);
      Eigen::MatrixXd f = by_cell(fluid->get(plbm::populations), q);
      f = spread.cwiseInverse().asDiagonal() * (f.colwise() - options.density * kind.weights);
      covariance += f * f.transpose() / (samples * f.cols());
    }
    const auto volume = static_cast<double>(fluid->bounds().volume());
    // Moments keep only the part up to the stress, on which the covariance is then the projector.
    Eigen::MatrixXd expected = Eigen::MatrixXd::Identity(q, q);
    if (kind.keeps_moments())
      expected -= spread.cwiseInverse().asDiagonal() * plain_fluid(kind, options, kind.weights).ghosts() *
                  spread.asDiagonal();
    const double fixed_totals = 1 / volume;  // the box's mass and momentum do not fluctuate
    CHECK(distance(covariance.reshaped(), expected.reshaped()) <
          5 * std::sqrt(2 / (samples * volume)) + fixed_totals);
  });
}

TEST_CASE("statistics/neighbouring seeds are uncorrelated at every lag, and so are fluid and particles") {
  constexpr int steps = 1000;
  const variant kind = variants({"d3q19", "", "mrt", true}).at(0);
  // At a rate of 1 a lone cell forgets each step, so its stress is that step's noise, as a weakly coupled force
  // is.
  const auto noise_of = [&](std::uint64_t seed) {
    const auto fluid = kind.make({.cells = {1, 1, 1}, .viscosity = 1.0 / 6, .kT = 1e-6, .seed = seed});
    Eigen::MatrixXd series(steps, 5);
    for (int step = 0; step < steps; ++step) {
      const Eigen::Matrix3Xd force = fluid->friction_on(Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero(), 1e-9);
      fluid->step(1);
      const array stress = fluid->sum(plbm::raw_pressure_tensor);
      series.row(step) << force.transpose(), stress[4] - stress[8], stress[1];
    }
    return Eigen::MatrixXd(series.colwise().normalized());
  };
  Eigen::MatrixXd both(steps, 10);
  both << noise_of(41), noise_of(42);
  double largest = 0;
  for (int lag = 0; lag < steps; ++lag) {
    Eigen::MatrixXd correlation = both.topRows(steps - lag).transpose() * both.bottomRows(steps - lag);
    if (lag == 0) correlation.diagonal().setZero();
    largest = std::max(largest, correlation.cwiseAbs().maxCoeff());
  }
  CHECK(largest < 5.5 / std::sqrt(steps));  // standard errors, for the largest of 10⁵ numbers
}

}  // namespace
}  // namespace test
