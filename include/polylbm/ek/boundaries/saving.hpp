#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/field/state/fields.hpp>
#include <polylbm/geometry/patch_table.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace polylbm::detail {

struct read_wall_bits {
  obstacles standing;

  POLYLBM_HOST_DEVICE vec<std::uint8_t, 1> operator()(cell at) const {
    return {standing.any(at, obstacles::of_fluid)};
  }
};

template <native_real Real, backend Backend>
void describe_boundaries(state_writer& out, Backend backend, const domain& parts,
                         const boundaries<Real, Backend>& all) {
  patch_table<Backend> table(backend, parts);
  std::vector<std::uint64_t> handles;
  std::vector<int> rules;
  std::vector<double> totals;
  std::vector<std::uint8_t> smooth;
  for (const auto& [id, each] : all) {
    handles.push_back(id);
    table.add(each.cells, each.values.view());
    rules.insert(rules.end(), {static_cast<int>(each.role.kind), each.role.of.value_or(species{}).id,
                               as_flag(each.role.solid)});
    totals.push_back(each.role.total);
    smooth.push_back(as_flag(each.role.is_smooth));
  }
  table.put(out, "electrolyte/boundaries");
  out.put("electrolyte/boundaries/handle", handles);
  out.put("electrolyte/boundaries/last_handle", all.last_handle());
  out.put("electrolyte/boundaries/rule", rules, 3);
  out.put("electrolyte/boundaries/total_charge", totals);
  out.put("electrolyte/boundaries/smooth", smooth);
  if (!all.has_walls(0))
    out.put("electrolyte/fluid_walls", parts, source_of(backend, read_wall_bits{all.standing()}));
}

/// `expect(rule)` sees each condition before it is added.
template <native_real Real, backend Backend>
void read_boundaries(const state_reader& in, Backend backend, const domain& parts,
                     boundaries<Real, Backend>& all, function_ref<void(const rule&)> expect) {
  const std::vector<std::uint64_t> handles = read_handles(in, "electrolyte/boundaries");
  const auto rules = in.numbers<int>("electrolyte/boundaries/rule", {handles.size(), 3});
  const auto totals = in.numbers<double>("electrolyte/boundaries/total_charge", {handles.size()});
  const auto smooth = in.has("electrolyte/boundaries/smooth")  // version 1 has none
                          ? in.numbers<std::uint8_t>("electrolyte/boundaries/smooth", {handles.size()})
                          : std::vector<std::uint8_t>(handles.size());
  read_patches(
      in, "electrolyte/boundaries", handles.size(), parts.part(),
      [&](std::size_t row, const stored_patch& found) {
        const int* const numbers = &rules[3 * row];
        if (numbers[0] < 0 || numbers[0] > static_cast<int>(condition_kind::electrode))
          in.refuse("boundary ", handles[row], " is of an unknown kind");
        described_condition condition{
            {static_cast<condition_kind>(numbers[0]), {}, numbers[2] != 0, totals[row], smooth[row] != 0},
            "a boundary's value",
            found.value};
        if (numbers[1] != 0) condition.rule.of = species{numbers[1]};
        expect(condition.rule);
        all.set_last_handle(handles[row] - 1);
        all.add(found.cells, condition);
      });
  all.set_last_handle(in.value<std::uint64_t>("electrolyte/boundaries/last_handle"));
  if (in.has("electrolyte/fluid_walls"))
    stored_fields<Backend>{backend, parts}.read(in, "electrolyte/fluid_walls", all.walls_of_unknown_fluid());
}

}  // namespace polylbm::detail
