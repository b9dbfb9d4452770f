#pragma once

#include <polylbm/core/policy.hpp>
#include <polylbm/field/state/part.hpp>
#include <polylbm/geometry/patch_table.hpp>
#include <polylbm/lb/fluid.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// Wall cells hold garbage, and are stored as zeros.
template <population_view View>
struct read_deviations {
  View populations;
  wall_map walls;

  POLYLBM_HOST_DEVICE vec<real_of<View>, directions<stencil_of<View>>> operator()(cell at) const {
    if (walls.is_wall(at)) return {};
    return load_populations<real_of<View>>(populations, at);
  }
};

template <population_view View>
struct write_deviations {
  View populations;

  POLYLBM_HOST_DEVICE void operator()(cell at,
                                      const vec<real_of<View>, directions<stencil_of<View>>>& values) const {
    store_populations<View, real_of<View>>(populations, at, {values});
  }
};

/// A fluid in a checkpoint.
template <any_fluid Fluid>
class fluid_state {
  using S = typename Fluid::stencil_type;
  using P = typename Fluid::precision_type;
  using Backend = typename Fluid::backend_type;
  using Real = typename Fluid::real;
  using View = typename Fluid::view;
  using Constants = constants_of<typename Fluid::collision_type>;

 public:
  static void describe(Fluid& fluid, archive_writer& out) {
    fluid.begin_change("saving the fluid");
    fluid.time_.throw_any_fault();
    const lattice_view<View> lattice = fluid.lattice();
    put_cells(out, "fluid", fluid.cells());
    out.put_text("fluid/stencil", own_name<S>());
    out.put("fluid/velocities", velocities(), 3);
    out.put("fluid/weights", weights());
    out.put_text("fluid/collision", own_name<Constants>());
    for_each_constant(fluid.options_.collision,
                      [&](const std::string& name, double value) { out.put(name, value); });
    out.put("fluid/viscosity", fluid.viscosity());
    out.put("fluid/reference_density", fluid.options_.density);
    out.put("fluid/kT", fluid.kT());
    out.put("fluid/seed", fluid.options_.seed);
    out.put("fluid/steps", fluid.steps());
    out.put("fluid/couplings", fluid.couplings_);
    out.put("fluid/body_force", fluid.forces_.body());
    out.put("fluid/applied_body_force", lattice.forces.applied_everywhere);
    out.put("fluid/deviations", fluid.parts_,
            source_of(fluid.backend_, read_deviations<View>{lattice.populations, lattice.walls}));
    for (const auto& [kind, name] : force_names) fields_of(fluid).put(out, name, lattice.forces[kind]);
    describe_walls(fluid, out);
    if (fluid.shear_.active()) describe_shear(fluid, out);
  }

  static void admit(const Fluid& fluid, const archive_reader& in) {
    admit_cells(in, "fluid", fluid.cells());
    if (in.rows("fluid/weights") != directions<S> ||
        in.numbers<int>("fluid/velocities", {directions<S>, 3}) != velocities() ||
        in.numbers<double>("fluid/weights", {directions<S>}) != weights()) {
      in.refuse("its fluid has the stencil ", in.words("fluid/stencil"),
                ", whose velocities or weights differ from those of this one, ", own_name<S>());
    }
    in.require("fluid/deviations", type_of<Real>, shape_of_field(fluid.cells(), directions<S>));
    if (in.has("fluid/shear/by_function") && in.flag("fluid/shear/by_function") && !fluid.shear_.function())
      in.refuse(
          "its fluid is sheared by a function, which no file can hold; pass that to set_shear before loading");
  }

  /// Builds all but the populations, which are too large to hold twice.
  fluid_state(Fluid& fluid, const archive_reader& in)
      : fluid_(fluid),
        in_(in),
        options_(read_options()),
        steps_(in.value<std::uint64_t>("fluid/steps")),
        couplings_(in.value<std::uint32_t>("fluid/couplings")),
        forces_(fluid.backend_, fluid.parts_.part(), in.vector("fluid/applied_body_force")),
        walls_(fluid.backend_, fluid.parts_, least_speed<P>(options_.density)),
        shear_(fluid.backend_, fluid.parts_),
        time_(in.ranks().agreed([&] { return timeline(fluid.backend_, fluid.parts_.is_split(), steps_); })) {
    fluid.begin_change("loading the fluid");
    forces_.set_body(options_.body_force);
    for (const auto& each : force_names) {
      if (!in.has(each.second)) continue;
      in.ranks().agree([&] { forces_.allocate(each.first); });
      fields_of(fluid).read(in, each.second, forces_.views()[each.first]);
    }
    read_walls();
    if (in.has("fluid/shear/by_function")) read_shear();
  }

  void commit() {
    fluid_.options_ = options_;
    fluid_.couplings_ = couplings_;
    fluid_.forces_ = std::move(forces_);
    fluid_.walls_ = std::move(walls_);
    fluid_.shear_ = std::move(shear_);
    fluid_.time_ = std::move(time_);
    fluid_.populations_.set_reference_density(options_.density);
    in_.read("fluid/deviations", fluid_.bounds(), fluid_.local_bounds(),
             sink_of<vec<Real, directions<S>>>(fluid_.backend_,
                                               write_deviations<View>{fluid_.lattice().populations}));
  }

 private:
  static constexpr std::pair<force_kind, const char*> force_names[3] = {
      {force_kind::lasting, "fluid/lasting_force"},
      {force_kind::queued, "fluid/queued_force"},
      {force_kind::applied, "fluid/applied_force"}};

  static stored_fields<Backend> fields_of(const Fluid& fluid) { return {fluid.backend_, fluid.parts_}; }

  static std::vector<int> velocities() {
    std::vector<int> table;
    for (int i = 0; i < directions<S>; ++i) append(table, velocity_of<S>(i));
    return table;
  }

  static std::vector<double> weights() {
    std::vector<double> list(directions<S>);
    for (int i = 0; i < directions<S>; ++i) list[i] = weight_of<S, double>(i);
    return list;
  }

  /// Those of a user's collision may hold addresses, so they stay as the fluid was made.
  template <std::invocable<std::string, double&> Visit>
  static void for_each_constant([[maybe_unused]] Constants& constants, [[maybe_unused]] const Visit& visit) {
    if constexpr (std::same_as<Constants, trt>) visit("fluid/trt/magic", constants.magic);
    if constexpr (std::same_as<Constants, mrt>) {
      visit("fluid/mrt/bulk_rate", constants.bulk_rate);
      visit("fluid/mrt/odd_rate", constants.odd_rate);
      visit("fluid/mrt/even_rate", constants.even_rate);
    }
  }

  template <class Schedule, std::invocable<std::string, double&> Visit>
  static void for_each_shear_value(Schedule& schedule, const Visit& visit) {
    visit("fluid/shear/offset", schedule.start.offset);
    visit("fluid/shear/velocity", schedule.start.velocity);
    visit("fluid/shear/drift", schedule.drift);
    visit("fluid/shear/amplitude", schedule.amplitude);
    visit("fluid/shear/period", schedule.period);
  }

  static void describe_walls(const Fluid& fluid, archive_writer& out) {
    patch_table<Backend> table(fluid.backend_, fluid.parts_);
    std::vector<std::uint64_t> handles;
    std::vector<double> last_loads;
    std::vector<double> queued_loads;
    const std::uint64_t step = fluid.steps();
    for (const auto& [id, each] : fluid.walls_) {
      handles.push_back(id);
      table.add(each.cells, each.motion.uniform, each.motion.per_cell.data());
      append(last_loads, fluid.walls_.load_on({id}, to_vec<double>(each.cells.where().frame.lower),
                                              fluid.options_.density, step));
      append(queued_loads, fluid.ranks().combine(fluid.walls_.receipts_of({id}).in(step + 1)));
    }
    table.put(out, "fluid/walls");
    out.put("fluid/walls/handle", handles);
    out.put("fluid/walls/last_handle", fluid.walls_.last_handle());
    out.put("fluid/walls/last_load", last_loads, wall_load::size);
    out.put("fluid/walls/queued_load", queued_loads, wall_load::size);
  }

  static void describe_shear(const Fluid& fluid, archive_writer& out) {
    const shear_view& shear = fluid.shear_.planned();
    out.put("fluid/shear/flow_axis", shear.plane.flow);
    out.put("fluid/shear/normal_axis", shear.plane.normal);
    out.put("fluid/shear/first_step", shear.schedule.first_step);
    out.put("fluid/shear/by_function", as_flag(static_cast<bool>(fluid.shear_.function())));
    for_each_shear_value(shear.schedule, [&](const std::string& name, double value) { out.put(name, value); });
  }

  [[nodiscard]] typename Fluid::options read_options() const {
    typename Fluid::options options{fluid_.cells(),
                                    in_.value<double>("fluid/viscosity"),
                                    in_.value<double>("fluid/reference_density"),
                                    in_.vector("fluid/body_force"),
                                    in_.value<double>("fluid/kT"),
                                    in_.value<std::uint64_t>("fluid/seed"),
                                    fluid_.options_.collision};
    for_each_constant(options.collision, [&](const std::string& name, double& value) {
      if (in_.has(name)) value = in_.value<double>(name);
    });
    require_options<S, P, typename Fluid::collision_type>(options);
    return options;
  }

  void read_walls() {
    const std::vector<std::uint64_t> handles = read_handles(in_, "fluid/walls");
    const auto last_loads = in_.numbers<double>("fluid/walls/last_load", {handles.size(), wall_load::size});
    const auto queued_loads = in_.numbers<double>("fluid/walls/queued_load", {handles.size(), wall_load::size});
    read_patches(in_, "fluid/walls", handles.size(), fluid_.parts_.part(),
                 [&](std::size_t row, const stored_patch& found) {
                   walls_.set_last_handle(handles[row] - 1);
                   const wall added = found.function ? walls_.add(found.cells, found.function)
                                                     : walls_.add(found.cells, found.uniform);
                   wall_receipts receipts{};
                   receipts.add(steps_, row_of<wall_load::size>(last_loads, row));
                   receipts.add(steps_ + 1, row_of<wall_load::size>(queued_loads, row));
                   if (in_.ranks().rank() == 0) walls_.set_receipts(added, receipts);
                 });
    walls_.set_last_handle(in_.value<std::uint64_t>("fluid/walls/last_handle"));
  }

  void read_shear() {
    const shear_plane plane = checked_plane<S>({static_cast<axis>(in_.value<int>("fluid/shear/flow_axis")),
                                                static_cast<axis>(in_.value<int>("fluid/shear/normal_axis"))});
    shear_schedule schedule{in_.value<std::uint64_t>("fluid/shear/first_step")};
    for_each_shear_value(schedule,
                         [&](const std::string& name, double& value) { value = in_.value<double>(name); });
    shear_.require_clear(plane, [&](const box& row) { return walls_.touch(row); });
    const bool by_function = in_.flag("fluid/shear/by_function");
    if (!by_function)
      shear_.require_resolved(schedule, least_speed<typename Fluid::precision_type>(options_.density));
    shear_.follow({plane, schedule}, by_function ? fluid_.shear_.function() : nullptr, steps_);
  }

  Fluid& fluid_;
  const archive_reader& in_;
  typename Fluid::options options_;
  std::uint64_t steps_;
  std::uint32_t couplings_;
  forces<Real, Backend> forces_;
  walls<S, Real, Backend> walls_;
  lees_edwards<View, Backend> shear_;
  timeline<Backend> time_;
};

}  // namespace polylbm::detail
