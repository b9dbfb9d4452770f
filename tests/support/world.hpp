#pragma once

#include <support/electrolytes.hpp>

#include <polylbm/checkpoint.hpp>

#include <filesystem>
#include <memory>
#include <vector>

namespace test {

/// A thermal fluid with its bodies, an electrolyte and a time average. Its collision suits both storages.
///
/// The sample files of format version 2 hold what `observed` gave, so its list must not change.
struct world {
  world(const variant& kind, const ion_variant& ion_kind, plbm::extents cells)
      : fluid(kind.make({.cells = cells,
                         .viscosity = 0.15,
                         .density = 1.3,
                         .kT = 1e-6,
                         .seed = 7,
                         .collision = {.bulk_rate = 1.1, .odd_rate = 1, .even_rate = 1}})),
        bodies(*fluid),
        ions(ion_kind.on(kind.among).make({.cells = cells, .kT = 0.002, .permittivity = 1e4, .seed = 9})),
        mean_flow(*fluid, plbm::velocity) {}

  [[nodiscard]] bool has_ions() const { return !ions->all_species().empty(); }

  world& advance(int count) {
    has_ions() ? plbm::step(*fluid, bodies, *ions, count) : plbm::step(*fluid, bodies, count);
    return *this;
  }

  plbm::checkpoint kept_in(const std::filesystem::path& file) {
    plbm::checkpoint state(file, *fluid, bodies, *ions);
    state.keep("flow", mean_flow);
    return state;
  }

  [[nodiscard]] std::vector<array> observed() const {
    std::vector<array> found{fluid->get(plbm::density), fluid->get(plbm::velocity), fluid->get(plbm::is_wall),
                             mean_flow.mean(), flat(fluid->shear().offset)};
    if (bodies.size() > 0)
      found.insert(found.end(), {flat(bodies.get(plbm::position)), flat(bodies.get(plbm::velocity))});
    for (const plbm::species each : ions->all_species()) found.push_back(ions->density(each));
    return found;
  }

  std::unique_ptr<tested_fluid> fluid;
  plbm::suspension bodies;
  std::unique_ptr<tested_ions> ions;
  plbm::time_average mean_flow;
};

/// Its Poisson solver keeps nothing from one step to the next. It is in double if the build has that.
inline ion_variant world_ions() { return ion_variants({.scheme = "second_order_central"}).at(0); }

/// The fluids that a world can be compared in. In float a body might cover a cell a step apart in two runs.
inline std::vector<variant> world_fluids(std::string_view storage) {
  return variants({.precision = "double",
                   .collision = storage == "moments" ? "ghost_free_mrt" : "mrt",
                   .thermal = true,
                   .storage = storage});
}

}  // namespace test
