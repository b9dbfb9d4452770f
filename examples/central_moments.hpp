#pragma once

#include <polylbm/polylbm.hpp>

#include <array>

/// Relaxes κ_lmn = Σ f_i (c_ix − u_x)^l (c_iy − u_y)^m (c_iz − u_z)^n, the moments in the frame of the flow:
/// the stress at the viscosity's rate, and all higher ones at rate 1.
struct central_moments {
  static constexpr bool takes_packs = true;

  template <polylbm::real_or_pack Real>
  POLYLBM_HOST_DEVICE void collide(const polylbm::cell_state<Real>& cell,
                                   polylbm::distribution<polylbm::d3q27, Real>& f) const {
    // D3Q27 is D1Q3 cubed, so the transform goes axis by axis. Each index turns from c + 1 into an order.
    cube<Real> k;
    polylbm::for_each_direction<polylbm::d3q27>([&](auto i) { k[slot_of(i)] = f[i]; });
    for_each_line(k, cell, [](Real& down, Real& rest, Real& up, Real u) {
      const Real sum = down + rest + up;
      const Real first = up - down - u * sum;
      up = up + down - u * (2 * first + u * sum);
      rest = first;
      down = sum;
    });

    relax(k, cell);

    for_each_line(k, cell, [](Real& sum, Real& first, Real& second, Real u) {
      const Real difference = first + u * sum;
      const Real moving = second + u * (first + difference);
      first = sum - moving;
      second = (moving + difference) / 2;
      sum = (moving - difference) / 2;
    });
    polylbm::for_each_direction<polylbm::d3q27>([&](auto i) { f[i] = k[slot_of(i)]; });
  }

 private:
  template <polylbm::real_or_pack Real>
  using cube = std::array<Real, 27>;

  POLYLBM_HOST_DEVICE static constexpr int slot_of(auto direction) {
    const auto c = polylbm::velocity_of<polylbm::d3q27>(direction);
    return 9 * (c[0] + 1) + 3 * (c[1] + 1) + (c[2] + 1);
  }

  template <polylbm::real_or_pack Real>
  POLYLBM_HOST_DEVICE static void for_each_line(cube<Real>& k, const polylbm::cell_state<Real>& cell,
                                                auto transform) {
    polylbm::unrolled<3>([&](int a) {
      const int stride = a == 0 ? 9 : a == 1 ? 3 : 1;
      polylbm::unrolled<9>([&](int line) {
        const int start = line / stride * 3 * stride + line % stride;
        transform(k[start], k[start + stride], k[start + 2 * stride], cell.velocity[a]);
      });
    });
  }

  template <polylbm::real_or_pack Real>
  POLYLBM_HOST_DEVICE static void relax(cube<Real>& k, const polylbm::cell_state<Real>& cell) {
    const std::array<Real, 3> maxwell{1, 0, Real(1) / 3};
    const std::array<Real, 3> pushed{0, 1, 0};
    const Real shear_rate = polylbm::rate_for(cell.viscosity);
    polylbm::unrolled<27>([&](int slot) {
      const int l = slot / 9, m = slot / 3 % 3, n = slot % 3;
      const Real equilibrium = cell.density * maxwell[l] * maxwell[m] * maxwell[n];
      const Real source = cell.force[0] * pushed[l] * maxwell[m] * maxwell[n] +
                          cell.force[1] * maxwell[l] * pushed[m] * maxwell[n] +
                          cell.force[2] * maxwell[l] * maxwell[m] * pushed[n];
      const Real rate = l + m + n == 2 ? shear_rate : 1;
      k[slot] += rate * (equilibrium - k[slot]) + (1 - rate / 2) * source;
    });
  }
};
