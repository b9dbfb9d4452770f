#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/select.hpp>

namespace polylbm::detail {

template <native_real Real>
struct weighted_plane {
  const Real* values = nullptr;
  Real weight = 0;

  POLYLBM_HOST_DEVICE Real operator()(int index) const {
    return weight * keep_if(values[index] != vacant<Real>, values[index]);
  }
};

template <native_real Real, bool Continues>
struct add_planes {
  weighted_plane<Real> first;
  weighted_plane<Real> second;
  Real* sum;

  POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    sum[around.here] = (Continues ? sum[around.here] : 0) + (first(around.here) + second(around.here));
  }
};

/// Writes a weighted sum of any number of planes, two in each pass. A `vacant` value counts as 0.
template <native_real Real, backend Backend>
class weighted_sum {
 public:
  weighted_sum(Backend backend, const grid& numbers, Real* sum)
      : backend_(backend), numbers_(numbers), sum_(sum) {}

  /// A null plane is zero.
  void add(const Real* values, double weight) {
    if (values == nullptr || weight == 0) return;
    const weighted_plane<Real> term{values, static_cast<Real>(weight)};
    if (waiting_.values != nullptr) return flush(term);
    waiting_ = term;
  }

  void finish() {
    if (waiting_.values != nullptr) return flush({waiting_.values, 0});
    if (!started_) sweep_grid(backend_, numbers_, clear{sum_});
  }

  struct clear {
    Real* sum;

    POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const { sum[around.here] = 0; }
  };

 private:
  POLYLBM_OUT_OF_LINE void flush(const weighted_plane<Real>& second) {
    started_ ? sweep_grid(backend_, numbers_, add_planes<Real, true>{waiting_, second, sum_})
             : sweep_grid(backend_, numbers_, add_planes<Real, false>{waiting_, second, sum_});
    started_ = true;
    waiting_ = {};
  }

  Backend backend_;
  grid numbers_;
  Real* sum_;
  weighted_plane<Real> waiting_{};
  bool started_ = false;
};

}  // namespace polylbm::detail
