#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/timeline.hpp>
#include <polylbm/backend/workspace.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/nodes.hpp>
#include <polylbm/coupling/particles/routing.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/shear_plane.hpp>
#include <polylbm/physics/particles/interpolation.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <vector>

namespace polylbm {

struct particle_options {
  interpolation kernel = interpolation::trilinear;
  polylbm::units units{};  ///< of the caller's arrays
  int substeps = 1;        ///< the caller's steps in each of the fluid's
};

namespace detail {

/// Ranks may differ in their particles, and in nothing else.
inline void require_same_call(const domain& parts, const particle_options& options, const char* call,
                              text_part quantity = "") {
  parts.ranks().require_same(call, quantity, " with ", width_of(options.kernel), " points, ", options.units,
                             ", substeps ", options.substeps);
}

/// Brings the arrays of one call to the backend, and its results back. On several ranks it is collective.
template <backend Backend>
class particle_staging {
 public:
  POLYLBM_OUT_OF_LINE particle_staging(Backend backend, const domain& parts, timeline<Backend>& time,
                                       workspace<Backend>& memory, std::int64_t count)
      : backend_(backend),
        parts_(parts),
        time_(time),
        memory_(memory),
        routes_(backend, parts, memory),
        count_(count),
        total_(count),
        capturing_(time.capturing()) {
    if (!parts.is_split()) return;
    const std::vector<std::int64_t> counts = parts.ranks().gather(count);
    first_ = std::accumulate(counts.begin(), counts.begin() + parts.ranks().rank(), std::int64_t{0});
    total_ = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  }

  /// The particles of all ranks, and of those before this one.
  [[nodiscard]] std::int64_t total() const { return total_; }
  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] std::int64_t guests() const { return routes_.guests(); }
  [[nodiscard]] const team& ranks() const { return parts_.ranks(); }
  [[nodiscard]] node_routes<Backend>& routes() { return routes_; }

  /// By default the box is plainly periodic.
  [[nodiscard]] POLYLBM_OUT_OF_LINE node_finder find_nodes(const particle_vectors& positions,
                                                           const particle_options& options,
                                                           const owner_map& walls = {},
                                                           const shear_view& shear = {}) {
    if (options.substeps < 1) fail("substeps is ", options.substeps, "; it must be 1 or greater");
    time_.expect_faults();
    const node_finder finder{{count_, width_of(options.kernel)},
                             bring("positions", positions),
                             1 / options.units.of(dim::length),
                             parts_.whole().size(),
                             parts_.own(),
                             walls,
                             shear,
                             time_.clock()};
    routes_.find(finder, [&] { time_.throw_any_fault(); });
    return finder;
  }

  /// Gives all ranks the largest of the bounds that they have found, unless one has found a fault.
  POLYLBM_OUT_OF_LINE void share_bound(atomic_word* bound) const {
    if (!parts_.is_split()) return;
    atomic_word own = 0;
    copy(backend_, &own, bound, sizeof own);
    queue_fill(backend_, bound, 1, 0);
    ranks().agree([&] { time_.throw_any_fault(); });
    const atomic_word largest = ranks().combine(own, std::ranges::max);
    copy(backend_, bound, &largest, sizeof largest);
  }

  /// The array itself, or a copy on the backend if it lies on the host. One that is not `needed` is absent.
  template <class Value, int Size>
  [[nodiscard]] POLYLBM_OUT_OF_LINE particle_array<Value, Size> bring(std::string_view name,
                                                                      const particle_array<Value, Size>& given,
                                                                      bool needed = true) {
    return ranks().agreed([&] { return needed ? staged(name, given) : particle_array<Value, Size>{}; });
  }

  /// A call that has to wait anyway throws its own fault.
  void finish() const {
    if (!replayable<Backend> || copies_ > 0) time_.throw_any_fault();
  }

  /// Also takes a result back to the host, if `bring` made a copy of it.
  template <int Size>
  POLYLBM_OUT_OF_LINE void finish(const particle_array<double, Size>& brought,
                                  const particle_array<double, Size>& given) const {
    finish();
    if (brought.address() == given.address()) return;
    std::vector<vec<double, Size>> packed(count_);
    copy(backend_, packed.data(), brought.address(), packed.size() * sizeof(packed[0]));
    for (std::int64_t particle = 0; particle < count_; ++particle) given.store(particle, packed[particle]);
  }

  template <plain_data T>
  [[nodiscard]] T* reserve(scratch purpose, std::int64_t count, int number = 0) {
    return memory_.template reserve<T>(purpose, count, time_.was_captured(), number);
  }

 private:
  template <class Value, int Size>
  [[nodiscard]] particle_array<Value, Size> staged(std::string_view name,
                                                   const particle_array<Value, Size>& given) {
    using number = std::remove_const_t<Value>;
    require_one_each(name, given, count_);
    if (count_ == 0 || reaches(backend_, given.address())) return given;
    if (capturing_)
      fail<std::logic_error>("the ", name, " lie in host memory; a graph can replay only device arrays");
    std::vector<vec<number, Size>> packed(count_);
    for (std::int64_t particle = 0; particle < count_; ++particle) packed[particle] = given.load(particle);
    auto* const numbers = reserve<number>(scratch::copies, Size * count_, copies_++);
    copy(backend_, numbers, packed.data(), packed.size() * sizeof(packed[0]));
    return given.packed_at(numbers);
  }

  Backend backend_;
  const domain& parts_;
  timeline<Backend>& time_;
  workspace<Backend>& memory_;
  node_routes<Backend> routes_;
  std::int64_t count_;
  std::int64_t total_;
  std::int64_t first_ = 0;
  bool capturing_;
  int copies_ = 0;
};

}  // namespace detail
}  // namespace polylbm
