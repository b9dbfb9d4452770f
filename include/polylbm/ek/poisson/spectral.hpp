#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/fft/filter.hpp>
#include <polylbm/ek/poisson/policy.hpp>
#include <polylbm/ek/poisson/split_filter.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/shear_window.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

namespace polylbm::detail {

template <native_real Real>
struct invert_lines {
  line_waves<Real> lines;
  inverse_laplacian<Real> gain;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    scale_wave(lines.values(at).parts, gain(lines.numbers_of(at)));
  }
};

/// Turns the periodic potential of a line across the shear plane into the sheared one.
template <native_real Real>
struct twist_line {
  line_waves<Real> lines;
  sheared_box shear;
  int length;  ///< of the flow's axis
  vec<const Real*> curvature;
  const complex_number* turns;  ///< of each wave along the normal, from one cell to the next

  POLYLBM_HOST_DEVICE void operator()(cell line) const {
    const cell numbers = lines.numbers_of(line);
    if (numbers[shear.plane.flow] == 0) return;
    const double across = double{curvature[0][numbers.x]} + curvature[1][numbers.y] + curvature[2][numbers.z];
    const Real* const along = curvature[shear.plane.normal];
    const auto response = [&](int m) { return 1 / (shear.height * (across + along[m])); };
    complex_number first;
    complex_number last;
    double own = 0;
    double step_down = 0;  // summed by itself, since it is far smaller than `own` in a long wave
    for (int m = 0; m < shear.height; ++m) {
      const wave<Real> found = lines.values(line + cell{0, m, 0});
      const complex_number value{found.parts[0], found.parts[1]};
      first = first + value;
      last = last + value * turns[m].conjugate();
      own += response(m);
      step_down += response(m) * along[m] / 2;
    }
    const seam_charges charges(twist_of(numbers[shear.plane.flow]), first, last, own, own - step_down);
    for (int m = 0; m < shear.height; ++m) {
      const complex_number added = response(m) * (charges.in_first + charges.in_last * turns[m]);
      wave<Real>& changed = lines.values(line + cell{0, m, 0});
      changed = {static_cast<Real>(changed.parts[0] + added.real),
                 static_cast<Real>(changed.parts[1] + added.imaginary)};
    }
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE complex_number twist_of(int number) const {
    const row_shift shift(-*shear.offset, length);
    const auto moved = [&](std::int64_t cells) {
      return complex_number::turn(2 * std::numbers::pi * static_cast<double>(number * cells % length) / length);
    };
    return (1 - shift.fraction) * moved(shift.cells) + shift.fraction * moved(shift.cells + 1) +
           complex_number{-1};
  }
};

/// On several ranks or under shear it needs the waves in whole lines, which costs four copies.
template <native_real Real, backend Backend>
class spectral_solver {
 public:
  spectral_solver(Backend backend, domain parts, const sheared_box& shear = {})
      : backend_(backend), parts_(std::move(parts)), shear_(shear) {
    const extents size = parts_.whole().size();
    const bool in_lines = parts_.is_split() || shear;
    const int first = in_lines ? 0 : fourier_filter<Real, Backend>::first_axis(size);
    const extents cells{size[first], size[(first + 1) % 3], size[(first + 2) % 3]};
    if (in_lines) {
      split_ = std::make_unique<split_filter<Real, Backend>>(backend_, parts_,
                                                             shear ? shear.plane.normal : longest_axis(size));
    } else {
      whole_ = std::make_unique<fourier_filter<Real, Backend>>(backend_, cells);
    }
    for (int a = 0; a < 3; ++a) {
      std::vector<Real> values(cells[a]);
      for (int m = 0; m < cells[a]; ++m) values[m] = static_cast<Real>(curvature_of_wave(m, cells[a]));
      curvature_[a] = buffer<Real, Backend>(backend_, values);
    }
    std::vector<complex_number> turns(shear.height);
    for (int m = 0; m < shear.height; ++m)
      turns[m] = complex_number::turn(2 * std::numbers::pi * m / shear.height);
    turns_ = {backend_, turns};
  }

  /// Changes nothing if it throws.
  void set_shear(const sheared_box& shear) {
    *this = parts_.ranks().agreed([&] { return spectral_solver(backend_, parts_, shear); });
  }

  void solve(const poisson_problem<Real>& problem) {
    const auto volume = static_cast<double>(parts_.whole().volume());
    const inverse_laplacian<Real> gain{{curvature_[0].data(), curvature_[1].data(), curvature_[2].data()},
                                       static_cast<Real>(1 / (problem.permittivity * volume))};
    if (whole_) return whole_->apply(problem.charge.data(), problem.potential.data(), gain);
    split_->apply(planes_of(problem.charge), planes_of(problem.potential), [&](const line_waves<Real>& lines) {
      for_each_cell(backend_, lines.cells, invert_lines<Real>{lines, gain});
      if (!shear_) return;
      for_each_cell(backend_, sheet_of(lines.cells, 1, 0),
                    twist_line<Real>{lines, shear_, parts_.whole().size()[shear_.plane.flow], gain.curvature,
                                     turns_.data()});
    });
  }

 private:
  Backend backend_;
  domain parts_;
  sheared_box shear_;
  std::unique_ptr<fourier_filter<Real, Backend>> whole_;
  std::unique_ptr<split_filter<Real, Backend>> split_;
  std::array<buffer<Real, Backend>, 3> curvature_;
  buffer<complex_number, Backend> turns_;
};

}  // namespace polylbm::detail
