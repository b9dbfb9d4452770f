#pragma once

#include <polylbm/field/field_view.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/pass.hpp>
#include <polylbm/lb/shear/drive.hpp>
#include <polylbm/lb/shear/kernels.hpp>
#include <polylbm/lb/shear/rows.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <stdexcept>

namespace polylbm::detail {

/// Lees-Edwards shear. It reads what leaves through the plane, with its kick, and then replaces what entered by
/// the shifted image's.
template <in_flight_view View, backend Backend>
class shear_pass final : public pass<View> {
  using Real = real_of<View>;

 public:
  shear_pass(Backend backend, const domain& parts, shear_plane plane, shear_drive<Real>& drive,
             timeline<Backend>& time)
      : backend_(backend),
        parts_(parts),
        plane_(plane),
        drive_(drive),
        time_(time),
        rows_(backend, parts, plane) {}

  void prepare(const lattice_view<View>& /*lattice*/) override {
    if (!drive_.function()) return;
    if (time_.capturing()) {
      fail<std::logic_error>(
          "a shear function runs on the host, so a graph cannot replay it; use steady_shear or "
          "oscillating_shear");
    }
    drive_.ask_function(parts_.ranks(), time_.steps() + 1);
  }

  void claim(claimed_cells& cells) const override { cells.add_faces(parts_.whole(), plane_.normal); }

  void read(const lattice_view<View>& lattice) override { launch<gather_plane>(lattice, rows_.leaving()); }

  void write(const lattice_view<View>& lattice) override {
    if (rows_.is_moved()) rows_.fetch(shear_of(lattice).offset);
    launch<scatter_plane>(lattice, rows_.entering());
  }

 private:
  static constexpr int crossing = most_crossing<stencil_of<View>>;

  /// With the normal known at compile time, so are the directions that cross.
  template <template <in_flight_view, int> class Kernel, int Normal = 0>
  void launch(const lattice_view<View>& lattice, const field_view<Real, crossing>& scratch) const {
    if constexpr (Normal + 1 < dimensions<stencil_of<View>>) {
      if (plane_.normal != Normal) return launch<Kernel, Normal + 1>(lattice, scratch);
    }
    sweep_cells(backend_, rows_.leaving().cells(),
                Kernel<View, Normal>{{lattice, scratch.cells(), unchecked<true>(scratch),
                                      rows_at_plane(parts_.whole(), plane_.normal), rows_.is_moved()}});
  }

  Backend backend_;
  const domain& parts_;
  shear_plane plane_;
  shear_drive<Real>& drive_;
  timeline<Backend>& time_;
  shear_rows<Real, crossing, Backend> rows_;
};

}  // namespace polylbm::detail
