#pragma once

// What comes back along a link from a smooth wall, a slip wall or an outlet. The link leads along c_i, and f*
// is what a cell has sent.

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/philox.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>

namespace polylbm::detail {

inline constexpr double sound_speed = std::numbers::inv_sqrt3;

/// The flow along a link, as 6 w_i c_i·ρu, at four places.
struct link_flows {
  double behind;  ///< half a link behind the cell: f*_i(x − c_i) − f*_ī(x)
  double at_cell;
  double at_wall;
  double cut;  ///< the share q of the link at which the wall lies

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_near() const { return cut < 0.5; }

  /// What a smooth wall adds to half-way bounce-back, which would set the flow half a link ahead to the wall's.
  /// The first term is Ginzburg's central linear interpolation. For a near wall the second
  /// puts a parabola through the three flows along the link in the place of that line.
  [[nodiscard]] POLYLBM_HOST_DEVICE double added(double mean_bend) const {
    return (1 - 2 * cut) * ((behind - at_wall) / (1 + 2 * cut) - (is_near() ? mean_bend : 0));
  }

  /// The bend is the second difference of those flows. Used at once it would be unstable, but a mean over about
  /// ten steps is stable, and damps the flicker that the line alone amplifies.
  [[nodiscard]] POLYLBM_HOST_DEVICE double next_bend(double mean_bend) const {
    const double ahead = at_wall - added(mean_bend);
    return mean_bend + 0.1 * (ahead - 2 * at_cell + behind - mean_bend);
  }
};

/// The share s of mirror reflection that gives the slip length b = 3νs/(1 − s).
POLYLBM_HOST_DEVICE inline double mirrored_share(double slip_length, double viscosity) {
  return std::isinf(slip_length) ? 1 : slip_length / (slip_length + 3 * viscosity);
}

/// f*_i less the terms of the equilibrium at the wall's velocity U that a mirror would change, from c_i·U and
/// the wall's push 6 w_i ρ c_i·U.
POLYLBM_HOST_DEVICE inline double in_frame_of_wall(double sent, double push, double wall_speed) {
  return sent - push * (0.5 + 0.75 * wall_speed);
}

/// The variance at rest of populations whose weights sum to w.
POLYLBM_HOST_DEVICE inline double resting_variance(double weight, double density, double kT) {
  return 3 * weight * density * kT;
}

/// Mixing two populations in the shares s and 1 − s damps their difference. A random amount of this size,
/// handed over by each of them, makes up for that.
POLYLBM_HOST_DEVICE inline double mixing_noise(double share, double variance) {
  return std::sqrt(share * (1 - share) * variance);
}

/// A number of unit variance for each direction of a cell. The resting direction's belongs to the whole cell.
POLYLBM_HOST_DEVICE inline double boundary_noise(std::uint64_t seed, std::uint64_t step, cell at,
                                                 int direction) {
  const auto index = generate<vec<std::uint32_t>>([&](int a) { return at[a]; });
  const random_words words =
      philox(counter_of(step, boundary_channel + direction / draws_per_call, index), seed);
  return unit_noise<double>(words[direction % draws_per_call / 2], direction);
}

/// Beyond an outlet lies the mirror image of the flow, with the opposite excess of pressure and no flow along
/// the face. So f*_i leaves, and 2 e⁺_i − f*_i enters along its mirrored direction. This is e⁺_i − w_i ρ₀, the
/// even part of the equilibrium at the outlet's density and the cell's momentum.
template <stencil S>
POLYLBM_HOST_DEVICE double even_equilibrium(int i, double density, double reference_density,
                                            const vec<double>& momentum) {
  const vec<double> velocity = (1 / density) * momentum;
  return expansion<S, double>{density - reference_density, momentum,
                              symmetric_product(velocity, 0.5 * momentum),
                              elementwise_product(velocity, momentum)}
      .even(i);
}

/// What a cell sends into an outflow: the links' weights W, and S = Σ (f*_i − e⁺_i). At a density raised by δρ,
/// the mass M = 2S − 2W δρ leaves.
struct outgoing_wave {
  double weight = 0;
  double excess = 0;

  [[nodiscard]] POLYLBM_HOST_DEVICE double unraised_mass() const { return 2 * excess; }

  /// Sound that leaves carries M − mean = 6W c_s δρ, and an outflow that keeps to this sends none back. It then
  /// returns only a share r of S, and noise makes up the variance.
  [[nodiscard]] POLYLBM_HOST_DEVICE double absorbing(double mean, double variance, double noise) const {
    constexpr double load = 2 + 6 * sound_speed;
    constexpr double r = 1 - 4 / load;
    return (unraised_mass() - mean) / (load * weight) +
           std::sqrt((1 - r * r) * variance) / (2 * weight) * noise;
  }
};

/// The mean flow is that of a column of fluid beyond the outflow, which δρ accelerates. That brings the
/// pressure back to the outflow's own, and keeps kT. This is its gain in a step, from W δρ.
POLYLBM_HOST_DEVICE inline double gained_outflow(double weighted_raise, double column) {
  return 6 * weighted_raise * sound_speed * sound_speed / column;
}

/// Only sound that is shorter than the column leaves. So the column is long for what the whole outflow shares.
inline double sound_column(int box_length) { return 2.0 * box_length; }

/// For the rest it is short, or the outflow would hold on to the shape of its flow, and stop vortices.
inline constexpr double eddy_column = 32;

}  // namespace polylbm::detail
