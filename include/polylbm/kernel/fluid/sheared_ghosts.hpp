#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/grid/shear_plane.hpp>
#include <polylbm/kernel/fluid/populations.hpp>
#include <polylbm/physics/fluid/shear.hpp>
#include <polylbm/stencil/shipped.hpp>

#include <algorithm>
#include <type_traits>

namespace polylbm {
namespace kernel {

/// The image above the global box `domain`, which by default is the view's cells.
struct sheared_image {
  shear_axes axes{};
  double offset = 0;
  double added_velocity = 0;  ///< for a view of velocities only; the image below gets its negative
  box domain{};
};

}  // namespace kernel

namespace detail {

/// The ghosts beyond one face of the domain, and how they find their image.
struct image_rows {
  box ghosts;
  cell across;   ///< from a ghost to the row that it shows
  box periodic;  ///< what the rows wrap around
};

template <native_real Real, int Components>
struct copy_image {
  field_view<Real, Components> to;
  field_view<const Real, Components> from;
  image_rows rows;
  int flow;
  row_shift shift;
  Real velocity;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    const cell near = wrapped(rows.periodic, at + rows.across + replaced({}, flow, shift.cells));
    const cell far = neighbour(rows.periodic, near, replaced({}, flow, 1));
    for (int k = 0; k < Components; ++k)
      to(at, k) = shift.between(from(near, k), from(far, k)) + (k == flow ? velocity : 0);
  }
};

/// Along the third axis a source that spans the domain wraps; else its own ghosts serve.
inline image_rows rows_beyond(int outward, shear_plane plane, const box& domain, const box& stored,
                              const box& source_cells, const box& source_stored) {
  const int normal = plane.normal;
  image_rows rows{stored, replaced({}, normal, -outward * domain.size()[normal]), {}};
  if (outward > 0) rows.ghosts.lower[normal] = std::max(stored.lower[normal], domain.upper[normal]);
  if (outward < 0) rows.ghosts.upper[normal] = std::min(stored.upper[normal], domain.lower[normal]);
  if (rows.ghosts.empty()) return rows;
  rows.periodic = {rows.ghosts.lower + rows.across, rows.ghosts.upper + rows.across};
  for (int a = 0; a < 3; ++a) {
    const bool spanned = source_cells.lower[a] <= domain.lower[a] && domain.upper[a] <= source_cells.upper[a];
    if (a == normal || (a != plane.flow && !spanned)) continue;
    rows.periodic.lower[a] = domain.lower[a];
    rows.periodic.upper[a] = domain.upper[a];
  }
  const int third = 3 - normal - plane.flow;
  const box held{replaced(source_cells.lower, third, source_stored.lower[third]),
                 replaced(source_cells.upper, third, source_stored.upper[third])};
  if (intersection(rows.periodic, held) != rows.periodic) {
    fail("the ghosts across the shear plane show ", rows.periodic, ", and the source holds ", held,
         "; gather those rows into a view, and pass it as the source");
  }
  return rows;
}

}  // namespace detail

namespace kernel {

/// Fills the ghosts beyond the domain along the normal, edges and corners included, with the shifted image:
/// g(x, top + 1) = g(x − s, 0) and g(x, −1) = g(x + s, top), interpolated linearly. Call it after any plain
/// exchange.
///
/// The image comes from `source`, by default the view itself, whose cells must hold the opposite rows along the
/// whole flow axis. A view that does not reach the plane is left as it is.
template <backend Backend, detail::native_real Real, int Components>
void fill_sheared_ghosts(Backend backend, const field_view<Real, Components>& view, const sheared_image& image,
                         std::type_identity_t<field_view<const Real, Components>> source = {}) {
  const detail::shear_plane plane = detail::checked_plane<d3q27>(image.axes);
  if (view.stored().size()[plane.normal] == view.cells().size()[plane.normal])
    detail::fail("the view has no ghost layers along ", "xyz"[plane.normal], "; the shear's normal needs them");
  const box domain = image.domain.empty() ? view.cells() : image.domain;
  if (detail::intersection(view.cells(), domain) != view.cells())
    detail::fail("the view's cells are ", view.cells(), "; they must lie in the domain, ", domain);
  detail::require_finite("the shear's offset", image.offset);
  detail::require_finite<Real>("added_velocity", image.added_velocity);
  if (Components != 3 && image.added_velocity != 0)
    detail::fail("the view has ", Components, " components; added_velocity is for velocities, which have 3");
  if (!source) source = view;

  const auto beyond = [&](int outward) {
    return detail::copy_image<Real, Components>{
        view,
        source,
        detail::rows_beyond(outward, plane, domain, view.stored(), source.cells(), source.stored()),
        plane.flow,
        {-outward * image.offset, domain.size()[plane.flow]},
        static_cast<Real>(outward * image.added_velocity)};
  };
  for (const auto& body : {beyond(-1), beyond(1)}) for_each_cell(backend, body.rows.ghosts, body);
}

template <backend Backend, caller_populations P>
void fill_sheared_ghosts(Backend backend, const P& collided, const sheared_image& image,
                         const std::type_identity_t<P>& source = {}) {
  fill_sheared_ghosts(backend, collided.view, image, source.view);
}

}  // namespace kernel
}  // namespace polylbm
