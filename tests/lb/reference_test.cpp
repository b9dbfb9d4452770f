#include <support/each_variant.hpp>
#include <support/reference_case.hpp>

#include <polylbm/physics/fluid/equilibrium.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace test {
namespace {

/// `mrt` with its default rates is `trt`, so both must match.
template <class Body>
void for_each_espresso_model(const Body& body) {
  for_each_variant({.stencil = "d3q19", .collision = "trt"}, body);
  for_each_variant({.stencil = "d3q19", .collision = "mrt"}, body);
}

void check_steps(const std::string& name) {
  const reference_case file(name);
  for_each_espresso_model([&](const variant& kind) {
    const auto fluid = kind.make({.cells = file.cells(),
                                  .viscosity = file.number("viscosity"),
                                  .body_force = file.vector("external_force")});
    fluid->set(plbm::populations, file.input("f"));
    fluid->set(plbm::queued_force, file.input("cell_force"));

    array is_fluid = array::Ones(fluid->bounds().volume());
    std::optional<plbm::wall> solid;
    if (file.has_input("wall_mask")) {
      const array mask = file.input("wall_mask");
      const std::vector<std::uint8_t> voxels(mask.begin(), mask.end());
      const Eigen::MatrixXd speeds = by_cell(file.input("wall_velocity"), 3);
      solid = fluid->add_wall(plbm::voxel_mask{voxels}, [&](const Eigen::Vector3d& position) {
        const Eigen::Vector3i at = position.cast<int>();
        return speeds.col(plbm::detail::flat_index(fluid->bounds(), {at.x(), at.y(), at.z()}));
      });
      is_fluid -= mask;
    }

    int done = 0;
    for (const int steps : file.steps_of("f_")) {
      fluid->step(steps - done);
      done = steps;
      const std::string k = std::to_string(steps);
      const array in_fluid = (by_cell(file.expected("f_" + k), 19) * is_fluid.asDiagonal()).reshaped();
      CHECK(distance(fluid->get(plbm::populations), in_fluid) <= kind.rounding());
      file.compare("velocity_" + k, fluid->get(plbm::velocity), kind.rounding());
      if (solid) {
        file.compare("wall_force_" + k, fluid->force_on(*solid), kind.rounding());
      } else {
        file.compare("momentum_sum_" + k, fluid->sum(plbm::momentum_density), kind.rounding());
      }
    }
  });
}

TEST_CASE("reference/lb_periodic") { check_steps("lb_periodic"); }
TEST_CASE("reference/lb_walls_resting") { check_steps("lb_walls_resting"); }

TEST_CASE("reference/accessors") {
  const reference_case file("accessors");
  for_each_espresso_model([&](const variant& kind) {
    const auto fresh = [&] {
      auto fluid = kind.make({.cells = file.cells(), .viscosity = file.number("viscosity")});
      fluid->set(plbm::populations, file.input("f"));
      fluid->set(plbm::applied_force, file.input("force"));
      return fluid;
    };
    const auto compare = [&](const char* key, const array& actual) {
      file.compare(key, actual, kind.rounding());
    };
    const auto after_setting = [&](any_writable written, const char* key, any_quantity read) {
      const auto changed = fresh();
      changed->set(written, file.input(key));
      return changed->get(read);
    };

    const auto fluid = fresh();
    compare("density", fluid->get(plbm::density));
    compare("velocity", fluid->get(plbm::velocity));
    compare("momentum_density", fluid->get(plbm::momentum_density));
    compare("pressure_raw", fluid->get(plbm::raw_pressure_tensor));
    compare("pressure_corrected", fluid->get(plbm::pressure_tensor));
    compare("mass_sum", fluid->sum(plbm::density));
    compare("momentum_sum", fluid->sum(plbm::momentum_density));
    compare("pressure_raw_sum", fluid->sum(plbm::raw_pressure_tensor));
    compare("pressure_corrected_mean", fluid->sum(plbm::pressure_tensor) / fluid->bounds().volume());
    compare("f_after_set_velocity", after_setting(plbm::velocity, "new_velocity", plbm::populations));
    compare("f_after_set_density", after_setting(plbm::density, "new_density", plbm::populations));
    compare("velocity_after_set_force", after_setting(plbm::applied_force, "new_force", plbm::velocity));
  });

  const array densities = file.input("new_density");
  const Eigen::MatrixXd velocities = by_cell(file.input("new_velocity"), 3);
  Eigen::MatrixXd f(19, densities.size());
  for (int k = 0; k < densities.size(); ++k)
    f.col(k) = plbm::equilibrium<plbm::d3q19>(densities[k], velocities.col(k));
  file.compare("equilibrium", f.reshaped(), rounding<double>);
}

TEST_CASE("reference/lb_lees_edwards") {
  const reference_case file("lb_lees_edwards");
  for_each_espresso_model([&](const variant& kind) {
    const auto fluid = kind.make({.cells = file.cells(), .viscosity = file.number("viscosity")});
    fluid->set(plbm::populations, file.input("streamed_f"));
    fluid->set_shear({}, plbm::steady_shear{file.number("shear_velocity"), file.number("initial_offset")});
    const std::set<int> compared = file.steps_of("streamed_f_");
    for (int k = 1; k <= *compared.rbegin(); ++k) {
      if (k <= 2) fluid->set(plbm::queued_force, file.input(k == 1 ? "initial_force" : "cell_force"));
      if (k == 2) fluid->set_body_force(file.vector("external_force"));  // the file's forces come one step late
      fluid->step(1);
      if (compared.contains(k))
        file.compare("streamed_f_" + std::to_string(k), fluid->get(plbm::populations), kind.rounding());
    }
  });
}

TEST_CASE("reference/interpolation") {
  const reference_case file("interpolation");
  const Eigen::Matrix3Xd positions = by_cell(file.input("positions"), 3);
  for_each_espresso_model([&](const variant& kind) {
    const auto fluid = kind.make({.cells = file.cells(), .viscosity = 1});
    fluid->set(plbm::velocity, file.input("velocity"));
    file.compare("point_velocities", fluid->velocity_at(positions, {}).reshaped(), kind.rounding());
    fluid->spread(positions, by_cell(file.input("point_forces"), 3), {});
    file.compare("force", fluid->get(plbm::queued_force), kind.rounding());
  });
}

}  // namespace
}  // namespace test
