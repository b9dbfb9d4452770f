#pragma once

#include <support/numbers.hpp>

#include <polylbm/polylbm.hpp>
#include <polylbm/runtime/any_fluid.hpp>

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
#include <utility>
#include <vector>

namespace test {

using any_writable = plbm::any_fluid::writable_quantity;
using any_quantity = plbm::any_fluid::quantity;

/// The options of any fluid. The rates in `collision` reach `mrt` only, with or without its ghosts.
using setup = plbm::fluid_options<plbm::mrt>;

/// The library's run-time fluid, with shorthands that return what its calls write.
class tested_fluid : public plbm::any_fluid {
 public:
  explicit tested_fluid(any_fluid made) : any_fluid(std::move(made)) {}

  [[nodiscard]] Eigen::Matrix3Xd velocity_at(const Eigen::Matrix3Xd& positions,
                                             const plbm::particle_options& given) const {
    Eigen::Matrix3Xd results = Eigen::Matrix3Xd::Zero(3, positions.cols());
    plbm::interpolate(*this, plbm::velocity, positions, results, given);
    return results;
  }

  [[nodiscard]] array density_at(const Eigen::Matrix3Xd& positions, const plbm::particle_options& given) const {
    array results = array::Zero(positions.cols());
    plbm::interpolate(*this, plbm::density, positions, results, given);
    return results;
  }

  void spread(const Eigen::Matrix3Xd& positions, const Eigen::Matrix3Xd& forces,
              const plbm::particle_options& given) {
    plbm::spread(*this, positions, forces, given);
  }

  /// The forces of one coupling.
  Eigen::Matrix3Xd friction_on(const Eigen::Matrix3Xd& positions, const Eigen::Matrix3Xd& velocities,
                               double friction, const plbm::particle_options& given = {}) {
    Eigen::Matrix3Xd forces = Eigen::Matrix3Xd::Zero(3, positions.cols());
    plbm::couple(*this, {positions, velocities, forces, friction}, given);
    return forces;
  }

  /// Without the half of the last force that the velocity counts, and with the force that is still to come.
  [[nodiscard]] array conserved_momentum() const {
    return sum(plbm::momentum_density) - sum(plbm::applied_force) / 2 + sum(plbm::queued_force);
  }
};

/// One combination of policies.
struct variant {
  std::string stencil;
  std::string precision;
  std::string collision;
  std::string backend;
  std::string storage;
  bool thermal;
  int dimensions;
  std::vector<plbm::cell> velocities;
  array weights;
  std::function<plbm::any_fluid(const plbm::any_fluid::options&, const plbm::communicator&)> maker;
  plbm::communicator among{};

  [[nodiscard]] variant on(const plbm::communicator& ranks) const {
    variant split = *this;
    split.among = ranks;
    return split;
  }
  std::unique_ptr<tested_fluid> make(const setup& given) const {
    return std::make_unique<tested_fluid>(
        maker({given.cells, given.viscosity, given.density, given.body_force, given.kT, given.seed,
               collision.ends_with("mrt") ? std::any(given.collision) : std::any(), given.compact},
              among));
  }

  [[nodiscard]] std::string name() const {
    return stencil + ' ' + precision + (thermal ? " thermal " : " ") + collision + ' ' + backend + ' ' +
           storage;
  }
  [[nodiscard]] int directions() const { return static_cast<int>(velocities.size()); }
  [[nodiscard]] bool keeps_moments() const { return storage == "moments"; }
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

/// An empty name matches any, except that a mixed precision must be named, or asked for as "mixed".
struct wanted {
  std::string_view stencil{};
  std::string_view precision{};
  std::string_view collision{};
  bool thermal = false;
  std::string_view backend = POLYLBM_TEST_BACKEND;
  std::string_view storage{};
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
    return matches(filter.stencil, each.stencil) &&
           (filter.precision == "mixed" ? each.mixed() : matches(filter.precision, each.precision)) &&
           matches(filter.storage, each.storage) && matches(filter.collision, each.collision) &&
           matches(filter.backend, each.backend) && filter.thermal == each.thermal &&
           !(each.mixed() && filter.precision.empty());
  });
}

}  // namespace test
