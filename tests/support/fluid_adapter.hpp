#pragma once

#include <support/any_fluid.hpp>

#include <polylbm/checkpoint.hpp>
#include <polylbm/dispatch.hpp>
#include <polylbm/polylbm.hpp>

#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <variant>

namespace test {

template <class Fluid>
class fluid_adapter final : public any_fluid {
 public:
  fluid_adapter(const setup& given, const plbm::communicator& among) : fluid_(options_from(given), among) {}

  std::any native() override { return &fluid_; }

  void step(std::int64_t count) override { fluid_.step(count); }
  void check() const override { fluid_.check(); }
  void set_viscosity(double value) override { fluid_.set_viscosity(value); }
  void set_body_force(const plbm::vector3& value) override { fluid_.set_body_force(value); }
  [[nodiscard]] plbm::box bounds() const override { return fluid_.bounds(); }
  [[nodiscard]] plbm::box local_bounds() const override { return fluid_.local_bounds(); }
  [[nodiscard]] std::size_t bytes() const override { return fluid_.bytes(); }
  [[nodiscard]] std::uint64_t steps() const override { return fluid_.steps(); }

  [[nodiscard]] plbm::output_field output(any_quantity which, const std::string& name) const override {
    return std::visit([&](auto tag) { return plbm::output_field(fluid_, tag, name); }, which);
  }
  void keep_in(plbm::checkpoint& state) override { state.keep(fluid_); }
  plbm::outcome simulate(const plbm::plan& given) override { return plbm::simulate(fluid_, given); }

  [[nodiscard]] array get(any_quantity which, plbm::cell at) const override {
    return std::visit([&](auto tag) { return flat(fluid_.get(tag, at)); }, which);
  }
  [[nodiscard]] array get(any_quantity which, const plbm::box& region) const override {
    return std::visit([&](auto tag) { return fluid_.get(tag, region); }, which);
  }
  [[nodiscard]] array get_local(any_quantity which) const override {
    return std::visit([&](auto tag) { return fluid_.get_local(tag); }, which);
  }
  [[nodiscard]] array sum(any_quantity which, const plbm::box& region) const override {
    return std::visit([&](auto tag) { return flat(fluid_.sum(tag, region)); }, which);
  }
  [[nodiscard]] Eigen::MatrixXd velocity_profile(plbm::axis direction) const override {
    return plbm::profile(fluid_, plbm::velocity, direction);
  }
  void set(any_writable which, plbm::cell at, const array& value) override {
    std::visit([&](auto tag) { fluid_.set(tag, at, value); }, which);
  }
  void set(any_writable which, const plbm::box& region, const array& values) override {
    std::visit([&](auto tag) { fluid_.set(tag, region, values); }, which);
  }
  void add(any_writable which, plbm::cell at, const array& value) override {
    std::visit([&](auto tag) { fluid_.add(tag, at, value); }, which);
  }
  void add(any_writable which, const plbm::box& region, const array& values) override {
    std::visit([&](auto tag) { fluid_.add(tag, region, values); }, which);
  }
  void add(any_writable which, const array& value) override {
    std::visit([&](auto tag) { fluid_.add(tag, value); }, which);
  }
  void fill(any_writable which, const array& value) override {
    std::visit([&](auto tag) { fluid_.fill(tag, value); }, which);
  }

  plbm::wall add_cells(const plbm::detail::cell_set& solid, const plbm::vector3& velocity) override {
    return fluid_.add_wall(solid, velocity);
  }
  plbm::wall add_cells(const plbm::detail::cell_set& solid, const velocity_field& velocity) override {
    return fluid_.add_wall(solid, velocity);
  }
  void set_wall_velocity(plbm::wall handle, const plbm::vector3& velocity) override {
    fluid_.set_wall_velocity(handle, velocity);
  }
  void set_wall_velocity(plbm::wall handle, const velocity_field& velocity) override {
    fluid_.set_wall_velocity(handle, velocity);
  }
  void remove_wall(plbm::wall handle) override { fluid_.remove_wall(handle); }
  [[nodiscard]] Eigen::Vector3d force_on(plbm::wall handle) const override { return fluid_.force_on(handle); }
  [[nodiscard]] Eigen::Vector3d torque_on(plbm::wall handle, const plbm::vector3& about) const override {
    return fluid_.torque_on(handle, about);
  }

  void set_kT(double value) override { fluid_.set_kT(value); }
  void set_shear(plbm::shear_axes axes, const any_protocol& protocol) override {
    std::visit([&](const auto& chosen) { fluid_.set_shear(axes, chosen); }, protocol);
  }
  void stop_shear() override { fluid_.stop_shear(); }
  [[nodiscard]] plbm::shear_state shear() const override { return fluid_.shear(); }

  [[nodiscard]] Eigen::Matrix3Xd velocity_at(const Eigen::Matrix3Xd& positions,
                                             const plbm::particle_options& options) const override {
    Eigen::Matrix3Xd results = Eigen::Matrix3Xd::Zero(3, positions.cols());
    plbm::interpolate(fluid_, plbm::velocity, positions, results, options);
    return results;
  }
  [[nodiscard]] array density_at(const Eigen::Matrix3Xd& positions,
                                 const plbm::particle_options& options) const override {
    array results = array::Zero(positions.cols());
    plbm::interpolate(fluid_, plbm::density, positions, results, options);
    return results;
  }
  void spread(const Eigen::Matrix3Xd& positions, const Eigen::Matrix3Xd& forces,
              const plbm::particle_options& options) override {
    plbm::spread(fluid_, positions, forces, options);
  }
  void couple(const plbm::particles& beads, const plbm::particle_options& options) override {
    plbm::couple(fluid_, beads, options);
  }

 private:
  static typename Fluid::options options_from(const setup& given) {
    typename Fluid::options options{given.cells,      given.viscosity, given.density,
                                    given.body_force, given.kT,        given.seed};
    if constexpr (std::is_assignable_v<decltype((options.collision)), plbm::mrt>)
      options.collision = given.collision;
    return options;
  }

  Fluid fluid_;
};

template <class Stencil, class Precision, class Backend>
bool enrol_fluids() {
  auto& all = enrolled();
  const auto enrol = [&all]<class Collision>() {
    using adapter = fluid_adapter<plbm::fluid<Stencil, Precision, Collision, Backend>>;
    const variant added{.stencil = std::string(Stencil::name),
                        .precision = std::string(plbm::name_of<Precision>()),
                        .collision = std::string(plbm::name_of<plbm::detail::constants_of<Collision>>()),
                        .backend = std::string(Backend::name),
                        .thermal = plbm::detail::is_thermal<Collision>,
                        .dimensions = plbm::dimensions<Stencil>,
                        .velocities = {Stencil::velocities.begin(), Stencil::velocities.end()},
                        .weights = Eigen::Map<const array>(Stencil::weights.data(), Stencil::weights.size()),
                        .maker = [](const setup& given, const plbm::communicator& among) {
                          return std::make_unique<adapter>(given, among);
                        }};
    all.emplace(added.name(), added);
  };
  plbm::for_each_combination(enrol, plbm::policies<plbm::thermal<plbm::mrt>>);
  if constexpr (std::floating_point<Precision>) {
    plbm::for_each_combination(enrol, plbm::collisions);
    // Noise meets `mrt` on each lattice, and the other collisions in turn, each in both precisions.
    constexpr int turn = (plbm::directions<Stencil> / 9 + sizeof(Precision) / 4) % 3;
    using other = std::tuple_element_t<turn, std::tuple<plbm::bgk, plbm::trt, plbm::regularized>>;
    plbm::for_each_combination(enrol, plbm::policies<plbm::thermal<other>>);
  }
  return true;
}

}  // namespace test
