#pragma once

#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/ek/species/amounts.hpp>
#include <polylbm/ek/species/mixture.hpp>
#include <polylbm/field/state/dataset.hpp>
#include <polylbm/field/state/fields.hpp>
#include <polylbm/geometry/patch_table.hpp>

#include <cstddef>
#include <limits>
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

inline std::string group_of(species which) { return text("electrolyte/species/", which.id, '/'); }

inline constexpr std::pair<bool species_options::*, const char*> species_switches[4] = {
    {&species_options::advection, "advection"},
    {&species_options::friction, "friction"},
    {&species_options::noise, "noise"},
    {&species_options::blocked_by_walls, "blocked_by_walls"}};

template <on_demand = void>
void describe_options(state_writer& out, const std::string& group, const species_options& options) {
  out.put_text(group + "name", options.name);
  out.put(group + "diffusion", options.diffusion);
  out.put(group + "valency", options.valency);
  out.put(group + "first_density", options.density);
  for (const auto& [member, name] : species_switches) out.put(group + name, as_flag(options.*member));
}

template <on_demand = void>
species_options read_species_options(const state_reader& in, const std::string& group) {
  species_options options{in.words(group + "name"), in.value<double>(group + "diffusion"),
                          in.value<double>(group + "valency"), in.value<double>(group + "first_density")};
  for (const auto& [member, name] : species_switches) options.*member = in.flag(group + name);
  return options;
}

template <native_real Real, backend Backend>
void describe_species(state_writer& out, Backend backend, const domain& parts,
                      const species_list<Real, Backend>& all) {
  out.put("electrolyte/species/count", all.size());
  for (const auto& each : all) {
    const std::string group = group_of(all.handle_of(each));
    describe_options(out, group, each.options);
    const auto amount = [&](bool remainder) {
      return source_of(backend, read_amount<Real>{grid(backend, parts.part()), each.values(), remainder});
    };
    out.put(group + "density", parts, amount(false));
    if (keeps_remainder<Real>) out.put(group + "remainder", parts, amount(true));
  }
}

template <native_real Real, backend Backend>
void read_densities(const state_reader& in, Backend backend, const domain& parts,
                    const species_list<Real, Backend>& all) {
  for (const auto& each : all) {
    const std::string group = group_of(all.handle_of(each));
    const auto read = [&](const std::string& name, bool remainder) {
      const write_amount<Real> write{grid(backend, parts.part()), each.values(), remainder};
      in.require_within(name, std::numeric_limits<Real>::max());
      in.read(name, parts.whole(), parts.own(), sink_of<vec<double, 1>>(backend, write));
    };
    read(group + "density", false);
    if (in.has(group + "remainder")) read(group + "remainder", true);
  }
}

inline std::string group_of_reaction(int number) { return text("electrolyte/reactions/", number); }

template <on_demand = void>
void describe_reaction(state_writer& out, const std::string& group, const reaction& given) {
  std::vector<int> members;
  std::vector<double> stoichiometry;
  std::vector<double> orders;
  for (const reactant& term : given.reactants) {
    members.push_back(term.of.id);
    stoichiometry.push_back(term.stoichiometry);
    orders.push_back(term.order);
  }
  out.put(group + "/rate", given.rate);
  out.put(group + "/species", members);
  out.put(group + "/stoichiometry", stoichiometry);
  out.put(group + "/order", orders);
}

template <on_demand = void>
reaction read_reaction(const state_reader& in, const std::string& group) {
  const array_shape terms{in.rows(group + "/species")};
  const auto members = in.numbers<int>(group + "/species", terms);
  const auto stoichiometry = in.numbers<double>(group + "/stoichiometry", terms);
  const auto orders = in.numbers<double>(group + "/order", terms);
  reaction found{in.value<double>(group + "/rate")};
  for (std::size_t k = 0; k < members.size(); ++k)
    found.reactants.push_back({{members[k]}, stoichiometry[k], orders[k]});
  return found;
}

template <native_real Real, backend Backend>
void describe_reactions(state_writer& out, Backend backend, const domain& parts,
                        const reactions<Real, Backend>& all) {
  int number = 0;
  for (const auto& each : all) {
    const std::string group = group_of_reaction(++number);
    describe_reaction(out, group, each.given);
    if (!each.where) continue;
    patch_table<Backend> table(backend, parts);
    table.add(*each.where);
    table.put(out, group);
  }
  out.put("electrolyte/reactions/count", number);
}

template <native_real Real, backend Backend>
void read_reactions(const state_reader& in, Backend backend, const box_part& part,
                    mixture<Real, Backend>& target) {
  const int count = in.value<int>("electrolyte/reactions/count");
  for (int number = 1; number <= count; ++number) {
    const std::string group = group_of_reaction(number);
    const reaction found = read_reaction(in, group);
    std::optional<patch<Backend>> where;
    if (in.has(group + "/place")) {
      read_patches(in, group, 1, part, [&](std::size_t /*row*/, const stored_patch& place) {
        where.emplace(backend, part, place.cells);
      });
    }
    target.add(found, std::move(where));
  }
}

}  // namespace polylbm::detail
