#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/lb/timeline.hpp>
#include <polylbm/lb/workspace.hpp>
#include <polylbm/particles/arrays.hpp>
#include <polylbm/particles/nodes.hpp>

#include <cstdint>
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

/// What a call for particles keeps in its solver's workspace.
enum particle_scratch { node_terms, flow_field, ledger, found_nodes, cell_sums, first_copy };

/// Brings the arrays of one call to the backend, and its results back.
template <backend Backend>
class particle_staging {
 public:
  particle_staging(Backend backend, timeline<Backend>& time, workspace<Backend>& memory, std::int64_t count)
      : backend_(backend), time_(time), memory_(memory), count_(count), capturing_(time.capturing()) {}

  /// For a plain periodic box.
  [[nodiscard]] node_finder find_nodes(const particle_vectors& positions, extents cells,
                                       const particle_options& options) {
    if (options.substeps < 1) fail("substeps is ", options.substeps, "; it must be 1 or greater");
    time_.expect_faults();
    return {{count_, width_of(options.kernel)},
            bring("positions", positions),
            1 / unit_of(options.units, {.length = 1}),
            cells,
            {},
            {},
            time_.clock()};
  }

  /// The array itself, or a copy on the backend if it lies on the host.
  template <class Value, int Size>
  [[nodiscard]] particle_array<Value, Size> bring(std::string_view name,
                                                  const particle_array<Value, Size>& given) {
    using number = std::remove_const_t<Value>;
    require_one_each(name, given.count(), count_);
    if (count_ == 0 || reaches(backend_, given.address())) return given;
    if (capturing_)
      fail<std::logic_error>("the ", name, " lie in host memory; a graph can replay only device arrays");
    std::vector<vec<number, Size>> packed(count_);
    for (std::int64_t particle = 0; particle < count_; ++particle) packed[particle] = given.load(particle);
    auto* const staged = reserve<number>(first_copy + copies_++, Size * count_);
    copy(backend_, staged, packed.data(), packed.size() * sizeof(packed[0]));
    return {staged, packed.size()};
  }

  /// A call that has to wait anyway throws its own fault.
  void finish() const {
    if (!replayable<Backend> || copies_ > 0) time_.throw_any_fault();
  }

  /// Also takes a result back to the host, if `bring` made a copy of it.
  template <int Size>
  void finish(const particle_array<double, Size>& brought, const particle_array<double, Size>& given) const {
    finish();
    if (brought.address() == given.address()) return;
    std::vector<vec<double, Size>> packed(count_);
    copy(backend_, packed.data(), brought.address(), packed.size() * sizeof(packed[0]));
    for (std::int64_t particle = 0; particle < count_; ++particle) given.store(particle, packed[particle]);
  }

  template <plain_data T>
  [[nodiscard]] T* reserve(int what, std::int64_t count) {
    return memory_.template reserve<T>(what, count, time_.was_captured());
  }

 private:
  Backend backend_;
  timeline<Backend>& time_;
  workspace<Backend>& memory_;
  std::int64_t count_;
  bool capturing_;
  int copies_ = 0;
};

}  // namespace detail
}  // namespace polylbm
