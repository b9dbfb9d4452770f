#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/physics/ions/advection.hpp>
#include <polylbm/physics/ions/cut_cells.hpp>
#include <polylbm/physics/ions/link_law.hpp>

#include <concepts>
#include <type_traits>

// The link law, applied to what a cell reads around itself. Both ends of a link evaluate the same expression,
// so what one loses the other gains.

namespace polylbm::detail {

/// The planes that a cell reads. A second species takes the place of the room. Those from the density on are
/// `vacant` in a closed cell.
enum transport_input { potential_input = 0, velocity_input = 1, density_input = 4, room_input = 5 };

/// What a cell may find around itself: only open cells, closed ones too, or those with fitted links and cut
/// cells.
enum class solids_are { absent, plain, fitted };

/// The link k that leaves a cell, or the one that arrives at it.
struct link_side {
  int k;
  bool leaves;

  /// From the cell to the link's other end.
  template <link_stencil Links>
  [[nodiscard]] POLYLBM_HOST_DEVICE cell towards() const {
    return leaves ? link_of<Links>(k) : -link_of<Links>(k);
  }
};

/// The links that touch one open cell, for one species. `read(input, step)` is a value at a neighbour. Nothing
/// crosses a link whose other end is closed.
template <any_link_law Law, solids_are Solids, std::invocable<int, cell> Read>
class cell_links {
  static constexpr bool is_fitted = Solids == solids_are::fitted;
  using Real = law_real<Law>;
  using Number = std::invoke_result_t<Read, int, cell>;
  using Links = typename Law::links_type;

 public:
  POLYLBM_INLINE POLYLBM_HOST_DEVICE cell_links(const Law& law, const mobility<Real>& mover, Read read,
                                                int input = density_input)
      : law_(law), mover_(mover), read_(read), input_(input), cut_([&](cell step) { return fraction(step); }) {}

  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number if_open(cell step, Number value) const {
    return Solids == solids_are::absent ? value : keep_if(is_open(step), value);
  }

  /// Diffusion and migration, for each unit of D a_k.
  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number drift(link_side link) const {
    return passed(link, law_.drift(link.k, mover_, end(from(link)), end(to(link))));
  }

  /// What the flow carries. To second order it passes through the faces alone.
  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number carried(link_side link, bool noisy) const {
    Number amount;
    if constexpr (Law::reach == 1) {
      amount = Law::advection(link.k, end(from(link)), end(to(link)));
    } else {
      if (link.k >= 3) return 0;
      amount = profile(link).flux(noisy);
    }
    if (is_fitted && link.k < 3) return gap_between(fraction(from(link)), fraction(to(link))) * amount;
    return passed(link, amount);
  }

  /// `number` has unit variance.
  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number noise(link_side link, Number number) const {
    return Law::noise(link.k, mover_, passed(link, density(from(link)) + density(to(link))), number);
  }

  /// What leaves the cells that bodies have closed.
  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number displaced(link_side link) const {
    if (!is_fitted || link.k >= 3) return 0;
    return keep_if(is_open(towards(link)),
                   displaced_between(read_(input_, from(link)), read_(room_input, from(link)),
                                     read_(input_, to(link)), read_(room_input, to(link))));
  }

  /// All that moves but the noise.
  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number quiet_amount(link_side link) const {
    return mover_.diffusion * Law::weight(link.k) * drift(link) + carried(link, mover_.is_noisy) +
           displaced(link);
  }

 private:
  struct whole_links {
    template <std::invocable<cell> Fraction>
    POLYLBM_INLINE POLYLBM_HOST_DEVICE explicit whole_links(Fraction /*fraction*/) {}
  };

  POLYLBM_INLINE POLYLBM_HOST_DEVICE static cell towards(link_side link) { return link.towards<Links>(); }
  POLYLBM_INLINE POLYLBM_HOST_DEVICE static cell from(link_side link) {
    return link.leaves ? cell{} : towards(link);
  }
  POLYLBM_INLINE POLYLBM_HOST_DEVICE static cell to(link_side link) {
    return link.leaves ? towards(link) : cell{};
  }

  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE auto is_open(cell step) const {
    return read_(input_, step) != vacant<Real>;
  }

  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE auto holds_ions(cell step) const {
    if constexpr (is_fitted) {
      return is_open(step) && has_room(read_(room_input, step));
    } else {
      return is_open(step);
    }
  }

  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number fraction(cell step) const {
    return keep_if(holds_ions(step), quick_min(read_(room_input, step), 1));
  }

  /// The density in the open part of the cell that lies `step` away.
  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number density(cell step) const {
    if constexpr (is_fitted)
      return keep_if(holds_ions(step), quick_quotient(read_(input_, step), fraction(step)));
    return read_(input_, step);
  }

  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE link_end<Number> end(cell step) const {
    return {density(step), read_(potential_input, step),
            generate<vec<Number>>([&](int a) { return read_(velocity_input + a, step); })};
  }

  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number passed(link_side link, Number amount) const {
    if constexpr (is_fitted) return cut_.passage(link.k, towards(link)) * amount;
    return if_open(towards(link), amount);
  }

  /// There is no slope towards a closed cell.
  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE Number rise(cell start, cell finish) const {
    const Number change = density(finish) - density(start);
    return Solids == solids_are::absent ? change : keep_if(holds_ions(start) && holds_ions(finish), change);
  }

  /// Face link k runs against axis k.
  [[nodiscard]] POLYLBM_INLINE POLYLBM_HOST_DEVICE face_profile<Number> profile(link_side link) const {
    const cell step = link_of<Links>(link.k);
    const cell first = from(link);
    const cell second = to(link);
    const auto twice_speed = [&](int a) {
      return read_(velocity_input + a, first) + read_(velocity_input + a, second);
    };
    const auto along_face = [&](int turns) {
      const int a = (link.k + turns) % 3;
      const cell side = replaced({}, a, 1);
      return twice_speed(a) * (rise(first - side, first + side) + rise(second - side, second + side));
    };
    return {density(first),
            density(second),
            rise(first - step, first),
            rise(second, second + step),
            Real{-0.5} * twice_speed(link.k),
            Real{0.125} * (along_face(1) + along_face(2))};
  }

  const Law& law_;
  const mobility<Real>& mover_;
  Read read_;
  int input_;
  std::conditional_t<is_fitted, cut_links<Links, Number>, whole_links> cut_;
};

/// Adds up `flux(link)` over the first `Count` links of each side, times their a_k if they are `Weighted`.
template <link_stencil Links, bool Weighted = false, int Count = links<Links>, std::invocable<link_side> Flux>
POLYLBM_HOST_DEVICE auto sum_sides(Flux flux) {
  link_sums<std::invoke_result_t<Flux, link_side>> sums;
  unrolled<Count>([&](int k) {
    sums.add(link_of<Links>(k), Weighted ? link_weight<Links>(k) : 1, flux(link_side{k, false}),
             flux(link_side{k, true}));
  });
  return sums;
}

}  // namespace polylbm::detail
