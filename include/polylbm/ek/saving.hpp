#pragma once

#include <polylbm/core/policy.hpp>
#include <polylbm/ek/electrolyte.hpp>
#include <polylbm/field/state/part.hpp>
#include <polylbm/geometry/patch_table.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// A closed cell is stored as 0.
template <native_real Real>
struct read_amount {
  grid numbers;
  amounts<Real> values;
  bool remainder;

  POLYLBM_HOST_DEVICE vec<Real, 1> operator()(cell at) const {
    const int index = numbers.index(at);
    return {values.closed(index) ? 0 : remainder ? values.remainder[index] : values.density[index]};
  }
};

/// The remainder comes after the density. In double it becomes a part of it.
template <native_real Real>
struct write_amount {
  grid numbers;
  amounts<Real> values;
  bool remainder;

  POLYLBM_HOST_DEVICE void operator()(cell at, const vec<double, 1>& value) const {
    const int index = numbers.index(at);
    if (values.closed(index)) return;
    if (!remainder) return values.write(index, value[0]);
    (keeps_remainder<Real> ? values.remainder : values.density)[index] += static_cast<Real>(value[0]);
  }
};

struct read_wall_bit {
  obstacles standing;

  POLYLBM_HOST_DEVICE vec<std::uint8_t, 1> operator()(cell at) const {
    return {as_flag((standing(at) & obstacles::fluid_wall) != 0)};
  }
};

/// An electrolyte in a checkpoint.
template <any_electrolyte Ions>
class electrolyte_state {
  using Links = typename Ions::links_type;
  using Real = typename Ions::precision_type;
  using Poisson = typename Ions::poisson_type;
  using Backend = typename Ions::backend_type;

 public:
  /// Does not solve for the potential, which would move the start of the next iteration.
  static void describe(Ions& ions, archive_writer& out) {
    ions.refresh();
    put_cells(out, "electrolyte", ions.cells());
    out.put("electrolyte/links", links<Links>);
    out.put_text("electrolyte/policies", policies());
    out.put("electrolyte/kT", ions.kT());
    out.put("electrolyte/permittivity", ions.options_.permittivity);
    out.put("electrolyte/external_field", ions.electric_.external_field());
    out.put("electrolyte/seed", ions.options_.seed);
    out.put("electrolyte/steps", ions.steps_);
    out.put("electrolyte/limits_checked", as_flag(ions.checked_));
    out.put("electrolyte/most_pressure", ions.most_pressure_.value_or(0));
    if constexpr (std::same_as<Poisson, iterative_poisson>) {
      out.put("electrolyte/iterative_poisson/tolerance", ions.options_.poisson.tolerance.value_or(0));
      out.put("electrolyte/iterative_poisson/most_iterations", ions.options_.poisson.most_iterations);
    }
    fields_of(ions).put(out, "electrolyte/solvent_velocity", ions.velocity_.view());
    describe_species(ions, out);
    describe_boundaries(ions, out);
    describe_reactions(ions, out);
    describe_charges(ions, out);
  }

  static void admit(const Ions& ions, const archive_reader& in) {
    admit_cells(in, "electrolyte", ions.cells());
    if (const int found = in.value<int>("electrolyte/links"); found != links<Links>)
      in.refuse("its electrolyte has a stencil of ", found, " links, and this one of ", links<Links>);
  }

  electrolyte_state(Ions& ions, const archive_reader& in)
      : ions_(ions), in_(in), fresh_(read_options(), ions.backend_, ions.parts_) {
    const bool same_policies = in.words("electrolyte/policies") == policies();
    add_species();
    read_boundaries();
    read_reactions();
    fresh_.settle();
    read_densities();
    if (in.has("electrolyte/solvent_velocity")) {
      fresh_.allocate_velocity();
      read_field("electrolyte/solvent_velocity", fresh_.velocity_.view());
    }
    read_charges();
    if (same_policies && in.flag("electrolyte/solved")) fresh_.electric_.take_as_solved(fresh_.ghosts_);
    fresh_.steps_ = in.value<std::uint64_t>("electrolyte/steps");
    fresh_.checked_ = same_policies && in.flag("electrolyte/limits_checked");
    if (const auto most = in.value<double>("electrolyte/most_pressure"); most > 0) fresh_.most_pressure_ = most;
  }

  void commit() { ions_ = std::move(fresh_); }

 private:
  static stored_fields<Backend> fields_of(const Ions& ions) { return {ions.backend_, ions.parts_}; }

  template <plain_data T, int Components>
  void read_field(const std::string& name, const field_view<T, Components>& view) const {
    fields_of(fresh_).read(in_, name, view);
  }

  static std::string policies() {
    return text(own_name<Real>(), ' ', own_name<typename Ions::scheme_type>(), ' ', own_name<Poisson>());
  }

  static std::string group_of(species which) { return text("electrolyte/species/", which.id, '/'); }
  static std::string group_of_reaction(int number) { return text("electrolyte/reactions/", number); }

  static constexpr std::pair<bool species_options::*, const char*> switches[4] = {
      {&species_options::advection, "advection"},
      {&species_options::friction, "friction"},
      {&species_options::noise, "noise"},
      {&species_options::blocked_by_walls, "blocked_by_walls"}};

  static void describe_species(const Ions& ions, archive_writer& out) {
    out.put("electrolyte/species/count", ions.mixture_.list().size());
    for (const auto& each : ions.mixture_.list()) {
      const std::string group = group_of(ions.mixture_.list().handle_of(each));
      out.put_text(group + "name", each.options.name);
      out.put(group + "diffusion", each.options.diffusion);
      out.put(group + "valency", each.options.valency);
      out.put(group + "first_density", each.options.density);
      for (const auto& [member, name] : switches) out.put(group + name, as_flag(each.options.*member));
      const auto amount = [&](bool remainder) {
        return source_of(ions.backend_, read_amount<Real>{ions.numbers_, each.values(), remainder});
      };
      out.put(group + "density", ions.parts_, amount(false));
      if (keeps_remainder<Real>) out.put(group + "remainder", ions.parts_, amount(true));
    }
  }

  static void describe_boundaries(const Ions& ions, archive_writer& out) {
    patch_table<Backend> table(ions.backend_, ions.parts_);
    std::vector<std::uint64_t> handles;
    std::vector<int> rules;
    std::vector<double> totals;
    for (const auto& [id, each] : ions.boundaries_) {
      handles.push_back(id);
      table.add(each.cells, each.uniform, each.each.data());
      rules.insert(rules.end(), {static_cast<int>(each.rule.kind), each.rule.of.value_or(species{}).id,
                                 as_flag(each.rule.solid)});
      totals.push_back(each.rule.total);
    }
    table.put(out, "electrolyte/boundaries");
    out.put("electrolyte/boundaries/handle", handles);
    out.put("electrolyte/boundaries/last_handle", ions.boundaries_.last_handle());
    out.put("electrolyte/boundaries/rule", rules, 3);
    out.put("electrolyte/boundaries/total_charge", totals);
    if (!ions.boundaries_.has_walls(0))
      out.put("electrolyte/fluid_walls", ions.parts_,
              source_of(ions.backend_, read_wall_bit{ions.boundaries_.standing()}));
  }

  static void describe_reactions(const Ions& ions, archive_writer& out) {
    int number = 0;
    for (const auto& each : ions.mixture_.all_reactions()) {
      const std::string group = group_of_reaction(++number);
      std::vector<int> members;
      std::vector<double> stoichiometry;
      std::vector<double> orders;
      for (const reactant& term : each.given.reactants) {
        members.push_back(term.of.id);
        stoichiometry.push_back(term.stoichiometry);
        orders.push_back(term.order);
      }
      out.put(group + "/rate", each.given.rate);
      out.put(group + "/species", members);
      out.put(group + "/stoichiometry", stoichiometry);
      out.put(group + "/order", orders);
      if (!each.where) continue;
      patch_table<Backend> table(ions.backend_, ions.parts_);
      table.add(*each.where);
      table.put(out, group);
    }
    out.put("electrolyte/reactions/count", number);
  }

  static void describe_charges(const Ions& ions, archive_writer& out) {
    const auto& electric = ions.electric_;
    out.put("electrolyte/charged", as_flag(electric.solves()));
    out.put("electrolyte/solved", as_flag(electric.is_solved()));
    fields_of(ions).put(out, "electrolyte/potential", electric.potential());
    fields_of(ions).put(out, "electrolyte/iterate", electric.iterate());
    fields_of(ions).put(out, "electrolyte/varying_permittivity", electric.varying_permittivity());
    fields_of(ions).put(out, "electrolyte/point_charges", electric.placed_charges());
  }

  [[nodiscard]] typename Ions::options read_options() const {
    typename Ions::options options = ions_.options_;
    options.kT = in_.value<double>("electrolyte/kT");
    options.permittivity = in_.value<double>("electrolyte/permittivity");
    options.external_field = in_.vector("electrolyte/external_field");
    options.seed = in_.value<std::uint64_t>("electrolyte/seed");
    if constexpr (std::same_as<Poisson, iterative_poisson>) {
      if (in_.has("electrolyte/iterative_poisson/tolerance")) {
        const auto tolerance = in_.value<double>("electrolyte/iterative_poisson/tolerance");
        options.poisson = {tolerance == 0 ? std::nullopt : std::optional(tolerance),
                           in_.value<int>("electrolyte/iterative_poisson/most_iterations")};
      }
    }
    require_options<Real>(options);
    return options;
  }

  void add_species() {
    const int count = in_.value<int>("electrolyte/species/count");
    for (int id = 1; id <= count; ++id) {
      const std::string group = group_of({id});
      species_options options{in_.words(group + "name"), in_.value<double>(group + "diffusion"),
                              in_.value<double>(group + "valency"), in_.value<double>(group + "first_density")};
      for (const auto& [member, name] : switches) options.*member = in_.flag(group + name);
      fresh_.add_species(options);
    }
  }

  void read_boundaries() {
    const std::vector<std::uint64_t> handles = read_handles(in_, "electrolyte/boundaries");
    const auto rules = in_.numbers<int>("electrolyte/boundaries/rule", {handles.size(), 3});
    const auto totals = in_.numbers<double>("electrolyte/boundaries/total_charge", {handles.size()});
    read_patches(in_, "electrolyte/boundaries", handles.size(), fresh_.parts_.part(),
                 [&](std::size_t row, const stored_patch& found) {
                   const int* const numbers = &rules[3 * row];
                   if (numbers[0] < 0 || numbers[0] > static_cast<int>(condition_kind::electrode))
                     in_.refuse("boundary ", handles[row], " is of an unknown kind");
                   described_condition condition{
                       {static_cast<condition_kind>(numbers[0]), {}, numbers[2] != 0, totals[row]},
                       "a boundary's value"};
                   if (numbers[1] != 0) condition.rule.of = species{numbers[1]};
                   condition.value.uniform = found.uniform;
                   condition.value.function = found.function;
                   fresh_.admit(condition.rule);
                   fresh_.boundaries_.set_last_handle(handles[row] - 1);
                   fresh_.boundaries_.add(found.cells, condition);
                 });
    fresh_.boundaries_.set_last_handle(in_.value<std::uint64_t>("electrolyte/boundaries/last_handle"));
    if (in_.has("electrolyte/fluid_walls"))
      read_field("electrolyte/fluid_walls", fresh_.boundaries_.walls_of_unknown_fluid());
  }

  void read_reactions() {
    const int count = in_.value<int>("electrolyte/reactions/count");
    for (int number = 1; number <= count; ++number) {
      const std::string group = group_of_reaction(number);
      const array_shape terms{in_.rows(group + "/species")};
      const auto members = in_.numbers<int>(group + "/species", terms);
      const auto stoichiometry = in_.numbers<double>(group + "/stoichiometry", terms);
      const auto orders = in_.numbers<double>(group + "/order", terms);
      reaction found{in_.value<double>(group + "/rate")};
      for (std::size_t k = 0; k < members.size(); ++k)
        found.reactants.push_back({{members[k]}, stoichiometry[k], orders[k]});
      if (!in_.has(group + "/place")) {
        fresh_.add_reaction(found);
        continue;
      }
      read_patches(in_, group, 1, fresh_.parts_.part(), [&](std::size_t /*row*/, const stored_patch& where) {
        fresh_.mixture_.add(found, patch<Backend>(fresh_.backend_, fresh_.parts_.part(), where.cells));
      });
    }
  }

  void read_densities() {
    for (const species which : fresh_.all_species()) {
      const auto read = [&](const std::string& name, bool remainder) {
        const write_amount<Real> write{fresh_.numbers_, fresh_.mixture_.list()[which].values(), remainder};
        in_.read(name, fresh_.bounds(), fresh_.local_bounds(), sink_of<vec<double, 1>>(fresh_.backend_, write));
      };
      read(group_of(which) + "density", false);
      if (in_.has(group_of(which) + "remainder")) read(group_of(which) + "remainder", true);
    }
  }

  void read_charges() {
    auto& electric = fresh_.electric_;
    if (in_.flag("electrolyte/charged")) fresh_.expect_charges();
    if (in_.has("electrolyte/varying_permittivity")) {
      fresh_.expect_medium("a permittivity that varies");
      electric.allocate_permittivity();
      read_field("electrolyte/varying_permittivity", electric.varying_permittivity());
    }
    if (in_.has("electrolyte/point_charges")) {
      fresh_.expect_charges();
      static_cast<void>(electric.point_charges());
      read_field("electrolyte/point_charges", electric.placed_charges());
    }
    if (in_.has("electrolyte/potential") && (electric.solves() || !Ions::solves)) {
      electric.allocate_potential();
      read_field("electrolyte/potential", electric.potential());
    }
    if (in_.has("electrolyte/iterate") && electric.iterate())
      read_field("electrolyte/iterate", electric.iterate());
  }

  Ions& ions_;
  const archive_reader& in_;
  Ions fresh_;
};

}  // namespace polylbm::detail
