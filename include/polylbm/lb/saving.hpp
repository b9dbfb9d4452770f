#pragma once

#include <polylbm/field/state/fields.hpp>
#include <polylbm/lb/flow_definitions.hpp>
#include <polylbm/lb/shear/saving.hpp>
#include <polylbm/lb/walls/saving.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// How a fluid hands its state to a checkpoint, and takes it back.

namespace polylbm::detail {

/// Wall cells hold garbage, and are stored as zeros.
template <population_view View>
struct read_contents {
  View populations;
  wall_map walls;

  POLYLBM_HOST_DEVICE vec<real_of<View>, contents_of<View, double>::size> operator()(cell at) const {
    if (walls.is_solid(at)) return {};
    return populations.template load<real_of<View>>(at);
  }
};

/// `Saved` is what the storage that wrote the checkpoint keeps.
template <population_view View, cell_contents Saved>
struct write_contents {
  using numbers = vec<real_of<View>, Saved::size>;

  View populations;

  POLYLBM_HOST_DEVICE void operator()(cell at, const numbers& values) const {
    populations.store(
        at, kept_as<contents_of<View, real_of<View>>>(Saved{values}, populations.reference_density()));
  }
};

template <cell_contents Contents>
inline constexpr const char* name_of_contents = "fluid/deviations";

template <stencil S, std::floating_point Real>
inline constexpr const char* name_of_contents<moments<S, Real>> = "fluid/moments";

/// Calls `visit` with empty contents of the kind that a state holds.
template <stencil S, std::floating_point Real, std::invocable<moments<S, Real>> Visit>
void with_saved_contents(const state_reader& in, const Visit& visit) {
  in.has(name_of_contents<moments<S, Real>>) ? visit(moments<S, Real>{}) : visit(distribution<S, Real>{});
}

inline constexpr std::pair<force_kind, const char*> force_names[3] = {
    {force_kind::lasting, "fluid/lasting_force"},
    {force_kind::queued, "fluid/queued_force"},
    {force_kind::applied, "fluid/applied_force"}};

inline std::vector<int> velocities_of(const velocity_set& stencil) {
  std::vector<int> table;
  for (int i = 0; i < stencil.directions; ++i) append(table, stencil.velocity[i]);
  return table;
}

inline std::vector<double> weights_of(const velocity_set& stencil) {
  return {stencil.weight, stencil.weight + stencil.directions};
}

template <on_demand = void>
void describe_model(state_writer& out, flow_options options, const velocity_set& stencil,
                    std::string_view stencil_name, std::string_view collision_name) {
  put_cells(out, "fluid", options.cells);
  out.put_text("fluid/stencil", stencil_name);
  out.put("fluid/velocities", velocities_of(stencil), 3);
  out.put("fluid/weights", weights_of(stencil));
  out.put_text("fluid/collision", collision_name);
  for_each_constant(options.collision,
                    [&](const char* name, double value) { out.put(text("fluid/", name), value); });
  out.put("fluid/viscosity", options.viscosity);
  out.put("fluid/reference_density", options.density);
  out.put("fluid/kT", options.kT);
  out.put("fluid/seed", options.seed);
  out.put("fluid/body_force", options.body_force);
}

template <on_demand = void>
void admit_model(const state_reader& in, extents cells, const velocity_set& stencil,
                 std::string_view stencil_name) {
  admit_cells(in, "fluid", cells);
  const std::uint64_t count = stencil.directions;
  if (in.rows("fluid/weights") != count ||
      in.numbers<int>("fluid/velocities", {count, 3}) != velocities_of(stencil) ||
      in.numbers<double>("fluid/weights", {count}) != weights_of(stencil)) {
    in.refuse("its fluid has the stencil ", in.words("fluid/stencil"),
              ", whose velocities or weights differ from those of this one, ", stencil_name);
  }
}

/// What the state does not have stays as it is.
template <on_demand = void>
flow_options read_options(const state_reader& in, const flow_options& present) {
  flow_options options{present.cells,
                       in.value<double>("fluid/viscosity"),
                       in.value<double>("fluid/reference_density"),
                       in.vector("fluid/body_force"),
                       in.value<double>("fluid/kT"),
                       in.value<std::uint64_t>("fluid/seed"),
                       present.collision,
                       present.compact};
  for_each_constant(options.collision, [&](const char* name, double& value) {
    if (const std::string entry = text("fluid/", name); in.has(entry)) value = in.value<double>(entry);
  });
  return options;
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::describe(state_writer& out) {
  begin_change({"saving the fluid"});
  time_.throw_any_fault();
  const lattice_view<view> now = lattice();
  describe_model(out, options_, velocity_set_of<S>, own_name<S>(), collision_.name);
  out.put("fluid/steps", steps());
  out.put("fluid/couplings", couplings_);
  out.put("fluid/applied_body_force", now.forces.applied_everywhere);
  out.put(name_of_contents<contents_of<view, real>>, parts_,
          source_of(backend_, read_contents<view>{now.populations, now.walls}));
  for (const auto& [kind, name] : force_names)
    stored_fields<Backend>{backend_, parts_}.put(out, name, now.forces[kind]);
  record_links();
  describe_walls(out, backend_, parts_, walls_, options_.density, steps());
  if (is_sheared()) describe_shear(out, shear_.planned(), static_cast<bool>(shear_.function()));
  if (bodies_) bodies_->describe(out);
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::admit(const state_reader& in) const {
  admit_model(in, options_.cells, velocity_set_of<S>, own_name<S>());
  with_saved_contents<S, real>(in, [&]<cell_contents Saved>(const Saved& /*kind*/) {
    in.require(name_of_contents<Saved>, type_of<real>, shape_of_field(options_.cells, Saved::size));
  });
  if (holds_shear_function(in) && !shear_.function())
    in.refuse(
        "its fluid is sheared by a function, which no file can hold; pass that to set_shear before loading");
  if (in.has("suspension/id") && !bodies_)
    in.refuse("its fluid has free bodies; give this one a suspension before loading");
}

/// Builds all but the populations beside the present state, since those are too large to hold twice.
template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
std::function<void()> flow<S, P, Backend, Storage>::prepare(const state_reader& in) {
  struct state {
    flow_options options;
    kernel collide;
    std::uint32_t couplings;
    forces<real, Backend> cell_forces;
    walls<real, Backend> solids;
    timeline<Backend> time;
    shear_drive<real> drive{};
    std::unique_ptr<pass<view>> shear{};
  };
  begin_change({"loading the fluid"});
  with_saved_contents<S, real>(in, [&]<cell_contents Saved>(const Saved& /*kind*/) {
    // A value of the other kind is a sum of at most Q of these.
    const int terms = std::same_as<Saved, contents_of<view, real>> ? 1 : directions<S>;
    in.require_within(name_of_contents<Saved>, format_of<P>.largest / terms);
  });
  const flow_options found = checked(read_options(in, options_), collision_);
  const auto step = in.value<std::uint64_t>("fluid/steps");
  const auto fresh = std::make_shared<state>(
      state{found,
            collision_.kernel(found.collision, found.seed),
            in.value<std::uint32_t>("fluid/couplings"),
            {backend_, parts_.part(), in.vector("fluid/applied_body_force")},
            {backend_, parts_, velocity_set_of<S>, wall_limits::of<S, P>(found.density)},
            ranks().agreed([&] { return timeline(backend_, parts_.is_split(), step); })});

  for (const auto& each : force_names) {
    if (!in.has(each.second)) continue;
    ranks().agree([&] { fresh->cell_forces.allocate(each.first); });
    stored_fields<Backend>{backend_, parts_}.read(in, each.second, fresh->cell_forces.views()[each.first]);
  }
  read_walls(in, backend_, parts_.part(), step, fresh->solids);
  // A handle from after the save must not come to name another wall.
  fresh->solids.set_last_handle(std::max(fresh->solids.all().last_handle(), walls_.all().last_handle()));
  need_pass<wall_pass<view, Backend>>(pass_order::walls);
  need_pass<smooth_pass<view, Backend>>(pass_order::smooth_walls);
  need_pass<slip_pass<view, Backend>>(pass_order::slip_walls);
  need_pass<opening_pass<view, Backend>>(pass_order::openings);
  if (holds_shear(in)) {
    const shear_view planned = read_shear<S>(in);
    const bool by_function = holds_shear_function(in);
    require_clear_plane(parts_.whole(), planned.plane,
                        [&](const box& row) { return fresh->solids.touch(row); });
    if (!by_function) require_resolved(planned.schedule, least_speed<P>(found.density));
    fresh->drive = {planned, by_function ? shear_.function() : nullptr, step};
    fresh->shear = new_shear_pass(planned.plane);
  }

  const std::function<void()> take_bodies = bodies_ ? bodies_->prepare_loading(in) : [] {};

  return [this, fresh, take_bodies, &in] {
    options_ = std::move(fresh->options);
    kernel_ = std::move(fresh->collide);
    couplings_ = fresh->couplings;
    forces_ = std::move(fresh->cell_forces);
    walls_ = std::move(fresh->solids);
    time_ = std::move(fresh->time);
    shear_ = std::move(fresh->drive);
    passes_.put(pass_order::shear, std::move(fresh->shear));
    claims_stale_ = true;
    take_bodies();
    with_saved_contents<S, real>(in, [&]<cell_contents Saved>(const Saved& /*kind*/) {
      using writer = write_contents<view, Saved>;
      in.read(name_of_contents<Saved>, parts_.whole(), parts_.own(),
              sink_of<typename writer::numbers>(backend_, writer{lattice().populations}));
    });
    note_new_claims();
  };
}

}  // namespace polylbm::detail
