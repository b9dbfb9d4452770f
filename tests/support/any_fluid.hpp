#pragma once

#include <support/numbers.hpp>

#include <polylbm/geometry/rasterise.hpp>
#include <polylbm/io/plan.hpp>
#include <polylbm/lb/options.hpp>
#include <polylbm/lb/quantities/tags.hpp>
#include <polylbm/lb/walls/walls.hpp>
#include <polylbm/coupling/particles/coupling.hpp>

#include <any>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace polylbm {
class checkpoint;
class output_field;
}  // namespace polylbm

namespace test {

template <const auto&... Tags>
using one_of = std::variant<std::remove_cvref_t<decltype(Tags)>...>;

using any_writable = one_of<plbm::populations, plbm::density, plbm::velocity, plbm::momentum_density,
                            plbm::lasting_force, plbm::queued_force, plbm::applied_force>;
using any_quantity = one_of<plbm::populations, plbm::density, plbm::velocity, plbm::momentum_density,
                            plbm::lasting_force, plbm::queued_force, plbm::applied_force,
                            plbm::raw_pressure_tensor, plbm::pressure_tensor, plbm::is_wall>;

/// Explicit, because an Eigen vector is callable too.
struct velocity_field : std::function<plbm::vector3(const Eigen::Vector3d&)> {
  template <plbm::detail::function_of_position<3> Function>
  explicit velocity_field(const Function& sample) : function(sample) {}
};

using any_protocol = std::variant<plbm::shear_state, plbm::steady_shear, plbm::oscillating_shear,
                                  std::function<plbm::shear_state(double)>>;

/// The options of any fluid. The rates in `collision` reach `mrt` only.
using setup = plbm::fluid_options<plbm::mrt>;

/// The interface of `fluid`, with the policies erased and all values as flat arrays.
class any_fluid {
 public:
  virtual ~any_fluid() = default;

  /// A pointer to the fluid itself.
  virtual std::any native() = 0;

  virtual void step(std::int64_t count) = 0;
  virtual void check() const = 0;
  virtual void set_viscosity(double value) = 0;
  virtual void set_body_force(const plbm::vector3& value) = 0;
  [[nodiscard]] virtual plbm::box bounds() const = 0;
  [[nodiscard]] virtual plbm::box local_bounds() const = 0;
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  [[nodiscard]] virtual std::uint64_t steps() const = 0;

  [[nodiscard]] virtual plbm::output_field output(any_quantity which, const std::string& name) const = 0;
  virtual void keep_in(plbm::checkpoint& state) = 0;
  virtual plbm::outcome simulate(const plbm::plan& given) = 0;

  [[nodiscard]] virtual array get(any_quantity which, plbm::cell at) const = 0;
  [[nodiscard]] virtual array get(any_quantity which, const plbm::box& region) const = 0;
  [[nodiscard]] virtual array get_local(any_quantity which) const = 0;
  [[nodiscard]] virtual array sum(any_quantity which, const plbm::box& region) const = 0;
  [[nodiscard]] virtual Eigen::MatrixXd velocity_profile(plbm::axis direction) const = 0;
  virtual void set(any_writable which, plbm::cell at, const array& value) = 0;
  virtual void set(any_writable which, const plbm::box& region, const array& values) = 0;
  virtual void add(any_writable which, plbm::cell at, const array& value) = 0;
  virtual void add(any_writable which, const plbm::box& region, const array& values) = 0;
  virtual void add(any_writable which, const array& value) = 0;
  virtual void fill(any_writable which, const array& value) = 0;

  virtual plbm::wall add_cells(const plbm::detail::cell_set& solid, const plbm::vector3& velocity) = 0;
  virtual plbm::wall add_cells(const plbm::detail::cell_set& solid, const velocity_field& velocity) = 0;
  virtual void set_wall_velocity(plbm::wall handle, const plbm::vector3& velocity) = 0;
  virtual void set_wall_velocity(plbm::wall handle, const velocity_field& velocity) = 0;
  virtual void remove_wall(plbm::wall handle) = 0;
  [[nodiscard]] virtual Eigen::Vector3d force_on(plbm::wall handle) const = 0;
  [[nodiscard]] virtual Eigen::Vector3d torque_on(plbm::wall handle, const plbm::vector3& about) const = 0;

  virtual void set_kT(double value) = 0;
  virtual void set_shear(plbm::shear_axes axes, const any_protocol& protocol) = 0;
  virtual void stop_shear() = 0;
  [[nodiscard]] virtual plbm::shear_state shear() const = 0;

  [[nodiscard]] virtual Eigen::Matrix3Xd velocity_at(const Eigen::Matrix3Xd& positions,
                                                     const plbm::particle_options& options) const = 0;
  [[nodiscard]] virtual array density_at(const Eigen::Matrix3Xd& positions,
                                         const plbm::particle_options& options) const = 0;
  virtual void spread(const Eigen::Matrix3Xd& positions, const Eigen::Matrix3Xd& forces,
                      const plbm::particle_options& options) = 0;
  virtual void couple(const plbm::particles& beads, const plbm::particle_options& options) = 0;

  /// The forces of one coupling.
  Eigen::Matrix3Xd friction_on(const Eigen::Matrix3Xd& positions, const Eigen::Matrix3Xd& velocities,
                               double friction, const plbm::particle_options& options = {}) {
    Eigen::Matrix3Xd forces = Eigen::Matrix3Xd::Zero(3, positions.cols());
    couple({positions, velocities, forces, friction}, options);
    return forces;
  }

  /// Without the half of the last force that the velocity counts, and with the force that is still to come.
  [[nodiscard]] array conserved_momentum() const {
    return sum(plbm::momentum_density) - sum(plbm::applied_force) / 2 + sum(plbm::queued_force);
  }

  [[nodiscard]] array get(any_quantity which) const { return get(which, bounds()); }
  [[nodiscard]] array sum(any_quantity which) const { return sum(which, bounds()); }
  void set(any_writable which, const array& values) { set(which, bounds(), values); }

  template <plbm::shape Shape, class Motion = plbm::vector3>
  plbm::wall add_wall(const Shape& solid, const Motion& velocity = {}) {
    return add_cells(plbm::detail::rasterise(solid, bounds().size()), velocity);
  }
};

/// One combination of policies.
struct variant {
  std::string stencil;
  std::string precision;
  std::string collision;
  std::string backend;
  bool thermal;
  int dimensions;
  std::vector<plbm::cell> velocities;
  array weights;
  std::function<std::unique_ptr<any_fluid>(const setup&, const plbm::communicator&)> maker;
  plbm::communicator among{};

  [[nodiscard]] variant on(const plbm::communicator& ranks) const {
    variant split = *this;
    split.among = ranks;
    return split;
  }
  std::unique_ptr<any_fluid> make(const setup& options) const { return maker(options, among); }

  [[nodiscard]] std::string name() const {
    return stencil + ' ' + precision + (thermal ? " thermal " : " ") + collision + ' ' + backend;
  }
  [[nodiscard]] int directions() const { return static_cast<int>(velocities.size()); }
  [[nodiscard]] bool single() const { return precision != "double"; }
  [[nodiscard]] bool mixed() const { return precision != "float" && precision != "double"; }
  /// Between 1 and the next stored number.
  [[nodiscard]] double spacing() const {
    return precision == "float16_float" ? 0x1p-10 : single() ? 0x1p-23 : 0x1p-52;
  }
  /// 16 bits get a spacing, in tests whose deviations are a few hundredths.
  [[nodiscard]] double rounding() const {
    return std::max(spacing(), single() ? test::rounding<float> : test::rounding<double>);
  }

  /// These drop the third dimension for a planar stencil.
  [[nodiscard]] plbm::extents cells(int x, int y, int z) const { return {x, y, dimensions == 3 ? z : 1}; }
  [[nodiscard]] Eigen::Vector3d vector(double x, double y, double z) const {
    return {x, y, dimensions == 3 ? z : 0};
  }
  [[nodiscard]] array random_vectors(std::int64_t count, double spread, std::uint64_t seed) const {
    return (vector(1, 1, 1).asDiagonal() * by_cell(random_array(3 * count, 0, spread, seed), 3)).reshaped();
  }

  /// Within a tenth of rest, and far from equilibrium.
  [[nodiscard]] array random_populations(std::int64_t count, double density, std::uint64_t seed) const {
    const array factors = random_array(count * directions(), density, 0.1 * density, seed);
    return (weights.asDiagonal() * by_cell(factors, directions())).reshaped();
  }
};

inline std::vector<plbm::shear_axes> all_shear_axes(const variant& kind) {
  std::vector<plbm::shear_axes> all;
  for (int flow = 0; flow < kind.dimensions; ++flow) {
    for (int normal = 0; normal < kind.dimensions; ++normal) {
      if (flow != normal) all.push_back({static_cast<plbm::axis>(flow), static_cast<plbm::axis>(normal)});
    }
  }
  return all;
}

/// A function of position at the centre of each cell, as a flat array.
template <class Function>
array sampled(const plbm::box& cells, const Function& function) {
  std::vector<double> values;
  plbm::detail::in_flat_order(cells, [&](plbm::cell at) {
    for (const double value : flat(function(plbm::detail::position_of(at)))) values.push_back(value);
  });
  return Eigen::Map<array>(values.data(), std::ssize(values));
}

/// All that the program was linked with, by name.
inline std::map<std::string, variant>& enrolled() {
  static std::map<std::string, variant> all;
  return all;
}

/// An empty name matches any, except that a mixed precision must be named.
struct wanted {
  std::string_view stencil{};
  std::string_view precision{};
  std::string_view collision{};
  bool thermal = false;
  std::string_view backend = POLYLBM_TEST_BACKEND;
};

inline bool matches(std::string_view name, const std::string& own) { return name.empty() || name == own; }

template <class Variant, class Filter>
std::vector<Variant> matching(const std::map<std::string, Variant>& all, const Filter& passes) {
  std::vector<Variant> found;
  for (const auto& [name, each] : all) {
    if (passes(each)) found.push_back(each);
  }
  if (found.empty()) throw std::logic_error("no such variant was built, so the test would check nothing");
  return found;
}

inline std::vector<variant> variants(const wanted& filter = {}) {
  return matching(enrolled(), [&](const variant& each) {
    return matches(filter.stencil, each.stencil) && matches(filter.precision, each.precision) &&
           matches(filter.collision, each.collision) && matches(filter.backend, each.backend) &&
           filter.thermal == each.thermal && !(each.mixed() && filter.precision.empty());
  });
}

}  // namespace test
