#pragma once

#include <polylbm/lb/flow_definitions.hpp>
#include <polylbm/lb/quantities/flow_field.hpp>

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace polylbm::detail {

/// What an electrolyte needs of a fluid, whatever its policies.
class solvent {
 public:
  struct properties {
    const domain& parts;
    std::string_view backend;
    std::uintptr_t queue;
    int dimensions;
    double density;
    double viscosity;
    std::optional<shear_plane> shear;
    bool has_bodies;
    owner_map walls;
    std::uint64_t wall_layout;
  };

  using force_field = std::variant<field_view<float, 3>, field_view<double, 3>>;

  virtual ~solvent() = default;

  [[nodiscard]] virtual properties now() const = 0;

  /// Whether it has walls or bodies, and no wall blew or sucked in the last step. Collective.
  [[nodiscard]] virtual bool is_confined() const = 0;

  /// The first call allocates it. A step may move it.
  [[nodiscard]] virtual force_field queued_force() = 0;

  virtual void expect_new_queue(bool is_on) = 0;
  virtual void step() = 0;
  virtual void write_offset(double* offset) const = 0;
  virtual void write_velocity(const field_view<float, 3>& velocity) const = 0;
  virtual void write_velocity(const field_view<double, 3>& velocity) const = 0;
};

/// It is rounded, so that the two shares of a link across the plane add up to 1 exactly, from either side.
struct store_offset {
  shear_schedule schedule;
  step_clock clock;
  double* offset;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t /*index*/) const {
    constexpr double steps_in_a_cell = 1U << 24U;
    *offset = std::rint(schedule.at(clock.step()).offset * steps_in_a_cell) / steps_in_a_cell;
  }
};

template <flow_core Flow>
class flow_solvent final : public solvent {
 public:
  explicit flow_solvent(Flow& core) : core_(core) {}

  [[nodiscard]] properties now() const override;
  [[nodiscard]] bool is_confined() const override;
  [[nodiscard]] force_field queued_force() override;
  void expect_new_queue(bool is_on) override { core_.expect_new_queue(is_on); }
  void step() override;
  void write_offset(double* offset) const override;
  void write_velocity(const field_view<float, 3>& velocity) const override;
  void write_velocity(const field_view<double, 3>& velocity) const override;

 private:
  Flow& core_;
};

template <flow_core Flow>
auto flow_solvent<Flow>::now() const -> properties {
  return {core_.parts(),
          Flow::backend_type::name,
          queue_id(core_.backend()),
          dimensions<typename Flow::stencil_type>,
          core_.options().density,
          core_.options().viscosity,
          core_.is_sheared() ? std::optional(core_.lattice().shear.plane) : std::nullopt,
          core_.has_bodies(),
          core_.lattice().walls,
          core_.wall_layout()};
}

template <flow_core Flow>
bool flow_solvent<Flow>::is_confined() const {
  return core_.wall_layout() != 0 ? !core_.has_porous_wall() : core_.has_bodies();
}

template <flow_core Flow>
auto flow_solvent<Flow>::queued_force() -> force_field {
  if (!core_.lattice().forces.queued) core_.allocate_forces(force_kind::queued);
  return core_.lattice().forces.queued;
}

template <flow_core Flow>
void flow_solvent<Flow>::step() {
  core_.step(1);
}

template <flow_core Flow>
void flow_solvent<Flow>::write_offset(double* offset) const {
  if (offset == nullptr) return;
  const auto lattice = core_.lattice();
  for_each_index(core_.backend(), 1, store_offset{lattice.shear.schedule, lattice.clock, offset});
}

template <flow_core Flow>
void flow_solvent<Flow>::write_velocity(const field_view<float, 3>& velocity) const {
  write_flow(core_.backend(), core_.lattice(), velocity);
}

template <flow_core Flow>
void flow_solvent<Flow>::write_velocity(const field_view<double, 3>& velocity) const {
  write_flow(core_.backend(), core_.lattice(), velocity);
}

template <flow_core Flow>
flow_solvent<Flow> solvent_of(Flow& core) {
  return flow_solvent<Flow>(core);
}

}  // namespace polylbm::detail
