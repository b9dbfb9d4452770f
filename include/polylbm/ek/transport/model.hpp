#pragma once

#include <polylbm/core/policy.hpp>
#include <polylbm/ek/boundaries/edges.hpp>
#include <polylbm/ek/boundaries/osmotic_force.hpp>
#include <polylbm/ek/checks/limits.hpp>
#include <polylbm/ek/quantities/tags.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/ek/transport/columns.hpp>
#include <polylbm/ek/transport/crossings.hpp>
#include <polylbm/ek/transport/tiles.hpp>

#include <any>
#include <string>
#include <string_view>

namespace polylbm::detail {

/// What a link's law is made from, while the core does not know its type.
template <native_real Real>
struct law_inputs {
  const std::any& scheme;  ///< the policy's constants
  vec<Real> external_field;
};

/// All that an electrolyte's core knows of its links and its flux scheme.
template <native_real Real, backend Backend>
struct transport_model {
  std::string_view scheme_name;
  link_limits limits;
  int reach;
  const char* (*signature)();
  void (*validate)(const std::any& scheme);
  void (*move)(const law_inputs<Real>&, Backend, const grid&, const box&, const transport_batch<Real>&);
  void (*cross)(const law_inputs<Real>&, Backend, const grid&, const box& rows, const plane_crossing<Real>&);
  std::string (*field_beyond_limit)(const law_inputs<Real>&, std::string_view species, const mobility<Real>&);

  /// What this rank's cells in a sheet take in from the plane below it.
  double (*inflow)(const law_inputs<Real>&, Backend, const species_view<Real>&, const box& sheet, int normal);

  // These two depend on the links alone.
  buffer<edge_cell<Real>, Backend> (*edges)(Backend, const grid&, const species_view<Real>&,
                                            const field_view<Real>& roles);
  vec<double> (*osmotic_force)(const vec<Real>& external_field, const patch<Backend>&,
                               const species_view<Real>&, const pressed_solid&);
};

template <link_stencil Links, native_real Real, backend Backend>
struct link_functions {
  using law = link_law<Links, Real, central>;

  static buffer<edge_cell<Real>, Backend> edges(Backend backend, const grid& numbers,
                                                const species_view<Real>& view, const field_view<Real>& roles);
  static vec<double> osmotic_force(const vec<Real>& external_field, const patch<Backend>& cells,
                                   const species_view<Real>& view, const pressed_solid& solid);
};

template <link_stencil Links, native_real Real, backend Backend>
buffer<edge_cell<Real>, Backend> link_functions<Links, Real, Backend>::edges(Backend backend,
                                                                             const grid& numbers,
                                                                             const species_view<Real>& view,
                                                                             const field_view<Real>& roles) {
  return select_cells(backend, numbers.cells(), find_edge<law>{{}, view, numbers, roles});
}

template <link_stencil Links, native_real Real, backend Backend>
vec<double> link_functions<Links, Real, Backend>::osmotic_force(const vec<Real>& external_field,
                                                                const patch<Backend>& cells,
                                                                const species_view<Real>& view,
                                                                const pressed_solid& solid) {
  return cells.sum(osmotic_load<law>{{{}, external_field}, view, solid});
}

/// All that is compiled for a flux scheme.
template <link_stencil Links, native_real Real, flux_scheme_for<Real> Scheme, backend Backend>
struct scheme_functions {
  using law = link_law<Links, Real, Scheme>;

  static law law_of(const law_inputs<Real>& given) {
    return {*std::any_cast<constants_of<Scheme>>(&given.scheme), given.external_field};
  }

  static void check(const std::any& given) { validate(*std::any_cast<constants_of<Scheme>>(&given)); }

  static void move(const law_inputs<Real>& given, Backend backend, const grid& numbers, const box& cells,
                   const transport_batch<Real>& batch);
  static void cross(const law_inputs<Real>& given, Backend backend, const grid& numbers, const box& rows,
                    const plane_crossing<Real>& work);

  static std::string field_limit(const law_inputs<Real>& given, std::string_view name,
                                 const mobility<Real>& mover) {
    return field_beyond_limit(law_of(given), name, mover);
  }

  static double inflow(const law_inputs<Real>& given, Backend backend, const species_view<Real>& view,
                       const box& sheet, int normal) {
    return reduce(backend, sheet, 0.0, flux_from_below<law>{law_of(given), view, normal}, plus{});
  }

  static constexpr transport_model<Real, Backend> model{own_name<Scheme>(),
                                                        limits_of<Links>,
                                                        law::reach,
                                                        &signature_of<Links, Real, Scheme>,
                                                        &check,
                                                        &move,
                                                        &cross,
                                                        &field_limit,
                                                        &inflow,
                                                        &link_functions<Links, Real, Backend>::edges,
                                                        &link_functions<Links, Real, Backend>::osmotic_force};
};

template <link_stencil Links, native_real Real, flux_scheme_for<Real> Scheme, backend Backend>
void scheme_functions<Links, Real, Scheme, Backend>::move(const law_inputs<Real>& given, Backend backend,
                                                          const grid& numbers, const box& cells,
                                                          const transport_batch<Real>& batch) {
  const auto launch = [&]<any_transport Sweep>(const Sweep& sweep) {
    launch_transport(backend, numbers, cells, sweep);
  };
  if (batch.solids == solids_are::fitted)
    return launch(transport<law, 1, solids_are::fitted>{batch, law_of(given)});
  if (batch.count == 1) return launch(transport<law, 1, solids_are::plain>{batch, law_of(given)});
  if (batch.solids == solids_are::plain)
    return launch(transport<law, 2, solids_are::plain>{batch, law_of(given)});
  launch(transport<law, 2, solids_are::absent>{batch, law_of(given)});
}

template <link_stencil Links, native_real Real, flux_scheme_for<Real> Scheme, backend Backend>
void scheme_functions<Links, Real, Scheme, Backend>::cross(const law_inputs<Real>& given, Backend backend,
                                                           const grid& numbers, const box& rows,
                                                           const plane_crossing<Real>& work) {
  for_each_cell(backend, rows, cross_shear_plane<law>{work, law_of(given), numbers});
}

}  // namespace polylbm::detail
