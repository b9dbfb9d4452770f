#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/field/planar_array.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

namespace polylbm::detail {

enum class force_kind { lasting, queued, applied };

/// The per-cell forces. An empty view stands for zero.
template <std::floating_point Real>
struct force_views {
  vec<double> applied_everywhere{};  ///< the last step's force is this plus `applied`
  field_view<Real, 3> lasting{};
  field_view<Real, 3> queued{};
  field_view<Real, 3> applied{};

  [[nodiscard]] POLYLBM_HOST_DEVICE const field_view<Real, 3>& operator[](force_kind kind) const {
    return kind == force_kind::lasting ? lasting : kind == force_kind::queued ? queued : applied;
  }
};

template <std::floating_point Real>
struct uniform_force {
  vec<Real> everywhere;

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<Real> own(cell /*at*/) const { return {-Real{0}, -Real{0}, -Real{0}}; }
  POLYLBM_HOST_DEVICE void record(cell /*at*/, const vec<Real>& /*force*/) const {}
};

/// Empties the queue, and records what it applies.
template <std::floating_point Real>
struct consumed_force {
  vec<Real> everywhere;
  raw_view<Real, true> lasting;
  raw_view<Real, true> queued;
  raw_view<Real, true> applied;

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<Real> own(cell at) const {
    return load_vec<Real, 3>(lasting, at) + load_vec<Real, 3>(queued, at);
  }

  POLYLBM_HOST_DEVICE void record(cell at, const vec<Real>& force) const {
    store_vec(queued, at, vec<Real>{});
    store_vec(applied, at, force);
  }
};

/// The forces of a fluid. It holds no field until one is written.
template <std::floating_point Real, backend Backend>
class forces {
  using array = planar_array<Real, 3, Backend>;

 public:
  forces(Backend backend, const box_part& part, const vec<double>& body)
      : backend_(backend), part_(part), body_(body), applied_body_(body) {}

  [[nodiscard]] const vec<double>& body() const { return body_; }
  void set_body(const vec<double>& body) { body_ = body; }

  void allocate(force_kind kind) {
    if (!queued_) {
      array queued(backend_, part_);
      array applied(backend_, part_);
      zero_row_ = planar_array<Real, 1, Backend>(backend_, box(extents{part_.own.size().x}));
      queued_ = std::move(queued);
      applied_ = std::move(applied);
    }
    if (kind == force_kind::lasting && !lasting_) lasting_ = array(backend_, part_);
  }

  [[nodiscard]] force_views<Real> views() const {
    return {applied_body_, lasting_.view(), queued_.view(), applied_.view()};
  }

  /// Calls `sweep(source)` with the cheapest source of this step's forces.
  template <std::invocable<uniform_force<Real>> Sweep>
  void apply(const Sweep& sweep) {
    const vec<Real> body = convert<Real>(body_);
    if (queued_) {
      // Without a lasting force every row reads one row of zeros, which stays in cache.
      const raw_view<Real, true> zeros{zero_row_.view().data(), part_.own.lower, {}};
      sweep(consumed_force<Real>{body, lasting_ ? unchecked<true>(lasting_.view()) : zeros,
                                 unchecked<true>(queued_.view()), unchecked<true>(applied_.view())});
    } else {
      sweep(uniform_force<Real>{body});
    }
    applied_body_ = body_;
  }

  [[nodiscard]] std::size_t bytes() const {
    return lasting_.bytes() + queued_.bytes() + applied_.bytes() + zero_row_.bytes();
  }

 private:
  Backend backend_;
  box_part part_;
  vec<double> body_;
  vec<double> applied_body_;
  array lasting_;
  array queued_;
  array applied_;
  planar_array<Real, 1, Backend> zero_row_;
};

}  // namespace polylbm::detail
