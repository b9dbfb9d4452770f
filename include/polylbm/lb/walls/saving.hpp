#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/geometry/link_table.hpp>
#include <polylbm/geometry/patch_table.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/walls/walls.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace polylbm::detail {

inline std::string name_of_cuts(std::uint64_t handle) { return text("fluid/walls/cuts/", handle); }

template <std::floating_point Real, backend Backend>
void describe_walls(state_writer& out, Backend backend, const domain& parts, walls<Real, Backend>& solids,
                    double reference_density, std::uint64_t step) {
  patch_table<Backend> table(backend, parts);
  std::vector<std::uint64_t> handles;
  std::vector<std::uint8_t> kinds;
  std::vector<double> parameters;
  std::vector<double> last_loads;
  std::vector<double> resting_loads;
  std::vector<double> queued_loads;
  std::vector<double> last_flows;
  for (const auto& [id, each] : solids.all()) {
    const link_rule rule = each.role.rule;
    handles.push_back(id);
    kinds.push_back(static_cast<std::uint8_t>(rule.kind));
    parameters.push_back(rule.parameter);
    table.add(each.cells, each.values.view());
    if (rule.kind == link_kind::on_surface)
      put_keyed(out, name_of_cuts(id), parts.ranks(), each.role.cuts_on_host());

    const vec<double> corner = to_vec<double>(each.cells.where().frame.lower);
    const wall_load load = solids.load_on(id, corner, reference_density, step);
    append(last_loads, load);
    append(resting_loads, load - solids.load_on(id, corner, 0, step));
    append(queued_loads, parts.ranks().combine(solids.receipts_of(id).in(step + 1)));
    last_flows.push_back(is_opening(rule.kind) ? solids.flow_through(id) : 0);
  }
  table.put(out, "fluid/walls");
  solids.balance().describe(out, step);
  out.put("fluid/walls/handle", handles);
  out.put("fluid/walls/last_handle", solids.all().last_handle());
  out.put("fluid/walls/kind", kinds);
  out.put("fluid/walls/parameter", parameters);
  out.put("fluid/walls/last_load", last_loads, wall_load::size);
  out.put("fluid/walls/resting_load", resting_loads, wall_load::size);
  out.put("fluid/walls/queued_load", queued_loads, wall_load::size);
  out.put("fluid/walls/last_flow", last_flows);
  if (solids.has(link_group::open))
    put_keyed(out, "fluid/walls/mean_outflow", parts.ranks(), solids.outflows().known());
  if (solids.has(link_group::smooth))
    put_keyed(out, "fluid/walls/mean_bend", parts.ranks(), solids.bends().known());
}

/// The first rank keeps each wall's loads as if particles had spread them.
template <std::floating_point Real, backend Backend>
void read_walls(const state_reader& in, Backend backend, const box_part& part, std::uint64_t step,
                walls<Real, Backend>& solids) {
  const std::vector<std::uint64_t> handles = read_handles(in, "fluid/walls");
  const std::uint64_t rows = handles.size();
  const auto last_loads = in.numbers<double>("fluid/walls/last_load", {rows, wall_load::size});
  const auto queued_loads = in.numbers<double>("fluid/walls/queued_load", {rows, wall_load::size});

  // Version 1 has only plain walls, and does not know the resting pressure's part of their loads.
  std::vector<std::uint8_t> kinds(rows);
  std::vector<double> parameters(rows);
  std::vector<double> last_flows(rows);
  std::vector<double> resting_loads(rows * wall_load::size, std::numeric_limits<double>::quiet_NaN());
  if (in.has("fluid/walls/kind")) {
    kinds = in.numbers<std::uint8_t>("fluid/walls/kind", {rows});
    parameters = in.numbers<double>("fluid/walls/parameter", {rows});
    last_flows = in.numbers<double>("fluid/walls/last_flow", {rows});
    resting_loads = in.numbers<double>("fluid/walls/resting_load", {rows, wall_load::size});
  }

  read_patches(in, "fluid/walls", rows, part, [&](std::size_t row, const stored_patch& found) {
    const link_rule rule{static_cast<link_kind>(kinds[row]), parameters[row]};
    if (rule.kind > link_kind::outflow)
      in.refuse("wall ", handles[row], " is of the unknown kind ", +kinds[row]);
    solids.set_last_handle(handles[row] - 1);
    solids.add(found.cells, {rule, found.value},
               rule.kind == link_kind::on_surface ? read_keyed<2>(in, name_of_cuts(handles[row]), part)
                                                  : std::vector<cut_point>{});
    wall_receipts receipts{};
    if (in.ranks().rank() == 0) {
      receipts.add(step, row_of<wall_load::size>(last_loads, row));
      receipts.add(step + 1, row_of<wall_load::size>(queued_loads, row));
    }
    solids.restore(handles[row], receipts, {row_of<wall_load::size>(resting_loads, row), last_flows[row]});
  });
  solids.set_last_handle(in.value<std::uint64_t>("fluid/walls/last_handle"));
  solids.balance().read(in, step);
  const std::vector<keyed<1>> outflows = read_keyed<1>(in, "fluid/walls/mean_outflow", part);
  const std::vector<keyed<1>> bends = read_keyed<1>(in, "fluid/walls/mean_bend", part);
  in.ranks().agree([&] {
    solids.outflows().assign(backend, outflows);
    solids.bends().assign(backend, bends);
  });
}

}  // namespace polylbm::detail
