#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/storage/step.hpp>

#include <concepts>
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

/// The forces of a fluid. It holds no field until one is written.
template <std::floating_point Real, backend Backend>
class forces {
  using array = planar_array<Real, 3, Backend>;

 public:
  /// The velocity counts half of the body force that was applied last.
  forces(Backend backend, const box_part& part, const vec<double>& applied_body)
      : backend_(backend), part_(part), applied_body_(applied_body) {}

  POLYLBM_OUT_OF_LINE void allocate(force_kind kind) {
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

  /// The cheapest source of the coming step's forces. A queue that `is_rewritten` after the step need not be
  /// emptied, and just changes places with the applied force.
  [[nodiscard]] step_force<Real> source(const vec<double>& body_force, bool is_rewritten) {
    const vec<Real> body = convert<Real>(body_force);
    if (!queued_) return uniform_force<Real>{body};
    // Without a lasting force every row reads one row of zeros, which stays in cache.
    const raw_view<Real, true> zeros{zero_row_.view().data(), part_.own.lower, {}};
    if (is_rewritten && !lasting_) {
      std::swap(queued_, applied_);
      return consumed_force<Real>{body, zeros, unchecked<true>(applied_.view()),
                                  unchecked<true>(applied_.view()), true};
    }
    return consumed_force<Real>{body, lasting_ ? unchecked<true>(lasting_.view()) : zeros,
                                unchecked<true>(queued_.view()), unchecked<true>(applied_.view())};
  }

  void note_step(const vec<double>& body_force) { applied_body_ = body_force; }

 private:
  Backend backend_;
  box_part part_;

  vec<double> applied_body_;
  array lasting_;
  array queued_;
  array applied_;
  planar_array<Real, 1, Backend> zero_row_;
};

}  // namespace polylbm::detail
