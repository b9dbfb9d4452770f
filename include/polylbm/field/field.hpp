#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/field/read.hpp>
#include <polylbm/field/write.hpp>

#include <concepts>

namespace polylbm {

/// Owns `Components` values in each cell of a box, with optional ghost layers. It starts at zero.
///
/// The operations are those of a view, except that a box must lie inside the field and its ghosts.
template <std::floating_point Real, int Components = 1, backend Backend = cpu>
class field {
  using input = values<Components>;

 public:
  explicit field(const box& cells, ghost_layers ghosts = {}, Backend backend = {})
      : backend_(backend), array_(backend, cells, ghosts) {}
  explicit field(extents cells, ghost_layers ghosts = {}, Backend backend = {})
      : field((detail::require_cells(cells), box(cells)), ghosts, backend) {}

  [[nodiscard]] Backend backend() const { return backend_; }
  [[nodiscard]] const box& cells() const { return array_.view().cells(); }
  /// The cells with their ghosts.
  [[nodiscard]] const box& stored() const { return array_.view().stored(); }

  [[nodiscard]] field_view<Real, Components> view() { return array_.view(); }
  [[nodiscard]] field_view<const Real, Components> view() const { return array_.view(); }

  [[nodiscard]] auto get(cell at) const { return polylbm::get(backend_, view(), at); }
  [[nodiscard]] Eigen::VectorXd get(const box& region) const {
    return polylbm::get(backend_, view(), own(region));
  }

  void set(cell at, const input& value) { polylbm::set(backend_, view(), at, value); }
  template <detail::box_source<Components> Source>
  void set(const box& region, const Source& source) {
    polylbm::set(backend_, view(), own(region), source);
  }

  void add(const input& value) { polylbm::add(backend_, view(), value); }
  void add(cell at, const input& value) { polylbm::add(backend_, view(), at, value); }
  template <detail::box_source<Components> Source>
  void add(const box& region, const Source& source) {
    polylbm::add(backend_, view(), own(region), source);
  }

  void fill(const input& value) { polylbm::fill(backend_, view(), value); }
  void fill(const box& region, const input& value) { polylbm::fill(backend_, view(), own(region), value); }

  [[nodiscard]] auto sum() const { return polylbm::sum(backend_, view()); }
  [[nodiscard]] auto sum(const box& region) const { return polylbm::sum(backend_, view(), own(region)); }

 private:
  [[nodiscard]] box own(const box& region) const {
    detail::require_inside(region, stored());
    return region;
  }

  Backend backend_;
  detail::planar_array<Real, Components, Backend> array_;
};

template <std::floating_point Real, int Components, backend Backend>
auto profile(const field<Real, Components, Backend>& source, axis direction) {
  return profile(source.backend(), source.view(), direction);
}

}  // namespace polylbm
