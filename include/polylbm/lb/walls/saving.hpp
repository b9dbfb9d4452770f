#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/geometry/patch_table.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/walls/walls.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace polylbm::detail {

template <std::floating_point Real, backend Backend>
void describe_walls(state_writer& out, Backend backend, const domain& parts, walls<Real, Backend>& solids,
                    double reference_density, std::uint64_t step) {
  patch_table<Backend> table(backend, parts);
  std::vector<std::uint64_t> handles;
  std::vector<double> last_loads;
  std::vector<double> queued_loads;
  for (const auto& [id, each] : solids.all()) {
    handles.push_back(id);
    table.add(each.cells, each.values.view());
    append(last_loads,
           solids.load_on({id}, to_vec<double>(each.cells.where().frame.lower), reference_density, step));
    append(queued_loads, parts.ranks().combine(solids.receipts_of({id}).in(step + 1)));
  }
  table.put(out, "fluid/walls");
  solids.balance().describe(out, step);
  out.put("fluid/walls/handle", handles);
  out.put("fluid/walls/last_handle", solids.all().last_handle());
  out.put("fluid/walls/last_load", last_loads, wall_load::size);
  out.put("fluid/walls/queued_load", queued_loads, wall_load::size);
}

/// The first rank keeps each wall's loads as if particles had spread them.
template <std::floating_point Real, backend Backend>
void read_walls(const state_reader& in, const box_part& part, std::uint64_t step,
                walls<Real, Backend>& solids) {
  const std::vector<std::uint64_t> handles = read_handles(in, "fluid/walls");
  const auto last_loads = in.numbers<double>("fluid/walls/last_load", {handles.size(), wall_load::size});
  const auto queued_loads = in.numbers<double>("fluid/walls/queued_load", {handles.size(), wall_load::size});
  read_patches(in, "fluid/walls", handles.size(), part, [&](std::size_t row, const stored_patch& found) {
    solids.set_last_handle(handles[row] - 1);
    const wall added = solids.add(found.cells, found.value);
    wall_receipts receipts{};
    receipts.add(step, row_of<wall_load::size>(last_loads, row));
    receipts.add(step + 1, row_of<wall_load::size>(queued_loads, row));
    if (in.ranks().rank() == 0) solids.set_receipts(added, receipts);
  });
  solids.set_last_handle(in.value<std::uint64_t>("fluid/walls/last_handle"));
  solids.balance().read(in, step);
}

}  // namespace polylbm::detail
