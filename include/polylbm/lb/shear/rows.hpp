#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>
#include <polylbm/grid/shear_plane.hpp>
#include <polylbm/physics/fluid/shear.hpp>

#include <concepts>
#include <optional>

namespace polylbm::detail {

/// What leaves a rank through the shear plane, and what enters it. Along the normal, 0 stands for the lowest
/// row of the box and 1 for the highest; a rank that has neither holds nothing.
template <std::floating_point Real, int Components, backend Backend>
class shear_rows {
 public:
  shear_rows(Backend backend, const domain& parts, shear_plane plane)
      : parts_(parts), plane_(plane), exchange_(backend, parts.ranks()) {
    const box own = faces_of(parts.ranks().rank());
    if (own.empty()) return;
    leaving_ = {backend, own};
    if (parts.is_split()) window_ = {backend, with_rows(grown(own, margin()), 0, 2)};
  }

  [[nodiscard]] const field_view<Real, Components>& leaving() const { return leaving_.view(); }

  /// What left the opposite row. On several ranks it has been moved by the whole cells of the shift already.
  [[nodiscard]] const field_view<Real, Components>& entering() const {
    return window_ ? window_.view() : leaving_.view();
  }
  [[nodiscard]] bool is_moved() const { return static_cast<bool>(window_); }

  /// Fills `entering` if that `is_moved`: the ranks at the plane trade with those that the offset has brought
  /// opposite.
  void fetch(double offset) {
    const int length = parts_.whole().size()[plane_.flow];
    const cell shifts{row_shift(-offset, length).cells, row_shift(offset, length).cells};
    if (routed_for_ != shifts) exchange_.follow(route_for(shifts));
    routed_for_ = shifts;
    exchange_.run(planes_of(leaving_.view()), planes_of(window_.view()));
  }

 private:
  [[nodiscard]] box with_rows(const box& region, int first, int end) const {
    return {replaced(region.lower, plane_.normal, first), replaced(region.upper, plane_.normal, end)};
  }

  [[nodiscard]] box faces_of(int rank) const {
    return detail::faces_of(parts_.whole(), parts_.own_of(rank), plane_.normal);
  }

  /// One cell for streaming, and along the flow one more for the interpolation.
  [[nodiscard]] cell margin() const { return replaced(parts_.part().ghosts(), plane_.flow, 2); }

  [[nodiscard]] route route_for(cell shifts) const {
    const extents period = with_rows(parts_.whole(), 0, 2).size();
    return plan_route(parts_.ranks(), period, 2 * Components, arrays::different, [&](int rank, int k) {
      const int row = k % 2;
      const box faces = faces_of(rank);
      const auto has_row = [&](int which) {
        return faces.contains(replaced(faces.lower, plane_.normal, which));
      };
      return claim{has_row(row) ? with_rows(faces, row, row + 1) : box{},
                   has_row(1 - row) ? with_rows(grown(faces, margin()), row, row + 1) : box{}, k / 2,
                   replaced({}, plane_.flow, shifts[row])};
    });
  }

  domain parts_;
  shear_plane plane_;
  planar_array<Real, Components, Backend> leaving_;
  planar_array<Real, Components, Backend> window_;
  exchange<Real, Backend> exchange_;
  std::optional<cell> routed_for_;
};

}  // namespace polylbm::detail
