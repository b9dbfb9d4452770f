#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/quantity.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/quantities/tags.hpp>

#include <string>
#include <string_view>

namespace polylbm::detail {

/// One quantity of a fluid, as an accessor. A user's quantity needs only `read`; all else has a default here.
template <population_view View, quantity_of<fluid_cell<View>> Q>
struct quantity_view {
  using value_type = value_of<Q, fluid_cell<View>>;
  using numbers = vec<double, value_type::size>;
  using real_type = real_of<View>;

  static constexpr in_walls walls = [] {
    if constexpr (requires { Q::walls; }) return Q::walls;
    return in_walls::zero;
  }();

  Q quantity;
  lattice_view<View> lattice;

  static constexpr std::string_view name() { return name_of_quantity<Q>(); }

  static std::string requirement() {
    std::string needed = "be one that the quantity accepts";
    if constexpr (requires { Q::requirement; }) needed = Q::requirement;
    if (!fluid_cell<View>::may_overflow) return needed;
    return text(needed, ", and keep the ", keeps_moments<View> ? "moments" : "populations", " within ",
                text_to(3, fluid_cell<View>::largest),
                " of the first density's, which is all that this precision holds");
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE box cells() const { return lattice.populations.cells(); }
  [[nodiscard]] POLYLBM_HOST_DEVICE box stored() const { return lattice.populations.stored(); }
  [[nodiscard]] POLYLBM_HOST_DEVICE bool counts(cell at) const {
    return walls == in_walls::summed || !lattice.walls.is_wall(at);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE value_type read(cell at) const {
    if ((walls == in_walls::zero || walls == in_walls::moving) && lattice.walls.is_wall(at)) return in_wall(at);
    return as_vec(quantity.read(fluid_cell<View>(lattice, at)));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE value_type in_wall([[maybe_unused]] cell at) const {
    if constexpr (walls == in_walls::moving) return lattice.walls.velocity(at);
    return {};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool accepts([[maybe_unused]] cell at,
                                                 [[maybe_unused]] const numbers& value) const {
    if constexpr (fluid_cell<View>::may_overflow && writable_quantity_of<Q, fluid_cell<View>>) {
      const auto write = [&](const fluid_cell<View>& site) { quantity.write(site, value); };
      if (!meaningless(at) && !fluid_cell<View>(lattice, at).could_store(write)) return false;
    }
    if constexpr (requires(const fluid_cell<View>& site) { quantity.accepts(site, value); }) {
      return meaningless(at) || quantity.accepts(fluid_cell<View>(lattice, at), value);
    } else {
      return true;
    }
  }

  POLYLBM_HOST_DEVICE void write(cell at, const numbers& value) const
    requires writable_quantity_of<Q, fluid_cell<View>>
  {
    if (meaningless(at)) return;
    const fluid_cell<View> site(lattice, at);
    quantity.write(site, value);
    site.refresh_velocity();
  }

  /// Whether the cell is a wall, in which this quantity has no value.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool meaningless(cell at) const {
    return walls == in_walls::zero && lattice.walls.is_wall(at);
  }
};

}  // namespace polylbm::detail
