#pragma once

// What the rest of the library may ask of a storage: values, and never their addresses.

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/physics/fluid/moments.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// What a view keeps of a cell, in numbers of this type.
template <class View, real_or_pack Real>
using contents_of = typename View::template contents<Real>;

/// A fluid's cells between two steps. `load` and `store` speak of their `contents`.
template <class View>
concept population_view =
    stencil<typename View::stencil_type> && precision<typename View::precision_type> &&
    cell_contents<contents_of<View, double>> && requires(const View& view, contents_of<View, double> contents) {
      { view.template load<double>(cell{}) } -> std::same_as<decltype(contents)>;
      view.store(cell{}, contents);
      { view.reference_density() } -> std::convertible_to<double>;
      { view.cells() } -> std::convertible_to<box>;
      { view.stored() } -> std::convertible_to<box>;
    };

template <class Stored>
  requires stencil<typename Stored::stencil_type>
using stencil_of = typename Stored::stencil_type;

template <class Stored>
  requires precision<typename Stored::precision_type>
using real_of = compute_t<typename Stored::precision_type>;

template <population_view View>
inline constexpr bool keeps_moments =
    std::same_as<contents_of<View, double>, moments<stencil_of<View>, double>>;

/// The links of a step, as passes see them: what a cell has `sent` along a direction, what it has `received`
/// along one, and a way to replace that. Replacing changes nothing that a fluid cell sent, so a pass may read
/// and write in one launch.
template <class View>
concept in_flight_view = population_view<View> && requires(const View& view, real_of<View> value) {
  { view.sent(cell{}, 0) } -> std::same_as<real_of<View>>;
  { view.received(cell{}, 0) } -> std::same_as<real_of<View>>;
  view.replace_received(cell{}, 0, value);
};

/// Where a storage keeps a link and its way back. Only the storage can read it, and it holds until the storage
/// next learns which cells the passes claim.
struct link_place {
  std::uint64_t direction : 5;
  std::uint64_t index : 59;

  POLYLBM_HOST_DEVICE static link_place of(int direction, std::int64_t index) {
    return {static_cast<std::uint64_t>(direction) % 32, static_cast<std::uint64_t>(index) % (1ULL << 59U)};
  }
};

/// A pass with many links finds their places once, which saves most of its instructions.
template <class View>
concept locates_links = in_flight_view<View> && requires(const View& view, real_of<View> value) {
  { view.locate(cell{}, 0) } -> std::same_as<link_place>;
  { view.sent(link_place{}) } -> std::same_as<real_of<View>>;
  view.send_back(link_place{}, value);
  view.fetch_ahead(link_place{});
};

template <in_flight_view View>
POLYLBM_HOST_DEVICE distribution<stencil_of<View>, real_of<View>> all_sent(const View& view, cell at) {
  return generate<distribution<stencil_of<View>, real_of<View>>>([&](int i) { return view.sent(at, i); });
}

template <std::floating_point Real, population_view View, std::invocable<cell, contents_of<View, Real>> Body>
struct with_contents {
  View view;
  Body body;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { body(at, view.template load<Real>(at)); }
};

/// Calls `body(cell, contents)` for all cells. The CPU has an overload that takes packs.
template <std::floating_point Real, backend Backend, population_view View,
          std::invocable<cell, contents_of<View, Real>> Body>
void read_cells(Backend backend, const View& view, const Body& body) {
  sweep_cells(backend, view.cells(), with_contents<Real, View, Body>{view, body});
}

}  // namespace polylbm::detail
