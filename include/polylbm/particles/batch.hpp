#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/lb/fluid.hpp>
#include <polylbm/particles/arrays.hpp>
#include <polylbm/particles/nodes.hpp>
#include <polylbm/particles/sampling.hpp>
#include <polylbm/particles/spreading.hpp>

#include <algorithm>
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

/// One call on the caller's particles: brings their arrays to the backend, and launches the passes.
template <any_fluid Fluid>
class particle_batch {
 public:
  particle_batch(Fluid& fluid, const particle_vectors& positions, const particle_options& options)
      : fluid_(fluid), lattice_(fluid.lattice()), count_(positions.count()) {
    if (options.substeps < 1) fail("substeps is ", options.substeps, "; it must be 1 or greater");
    capturing_ = fluid.time_.capturing();
    finder_ = {{count_, options.kernel == interpolation::trilinear ? 2 : 3},
               bring("positions", positions),
               1 / unit_of(options.units, {.length = 1}),
               fluid.cells(),
               lattice_.walls,
               lattice_.shear,
               lattice_.clock};
    fluid.time_.expect_faults();
  }

  [[nodiscard]] const node_finder& finder() const { return finder_; }
  [[nodiscard]] std::uint64_t seed() const { return fluid_.options_.seed; }
  /// Counts the calls since the fluid's last step, so that each has fresh noise.
  [[nodiscard]] std::uint32_t substep() const { return fluid_.couplings_; }
  void count_substep() { ++fluid_.couplings_; }

  /// The array itself, or a copy on the backend if it lies on the host.
  template <class Value, int Size>
  [[nodiscard]] particle_array<Value, Size> bring(std::string_view name,
                                                  const particle_array<Value, Size>& given) {
    using number = std::remove_const_t<Value>;
    if (given.count() != count_) {
      fail("there are ", given.count(), " ", name, "; there must be one for each of the ", count_,
           " positions");
    }
    if (count_ == 0 || reaches(fluid_.backend(), given.address())) return given;
    if (capturing_)
      fail<std::logic_error>("the ", name, " lie in host memory; a graph can replay only device arrays");
    std::vector<vec<number, Size>> packed(count_);
    for (std::int64_t particle = 0; particle < count_; ++particle) packed[particle] = given.load(particle);
    auto* const staged = reserve<number>(first_copy + copies_++, Size * count_);
    copy(fluid_.backend(), staged, packed.data(), packed.size() * sizeof(packed[0]));
    return {staged, packed.size()};
  }

  template <int Size, std::invocable<std::int64_t, node, vec<double, Size>> Inspect>
  node_values<Size> sample(const Inspect& inspect) {
    const node_values<Size> values{reserve<vec<double, Size>>(node_terms, finder_.size()), finder_.nodes()};
    flow_sampler<view> sampler{lattice_};
    if (const box all = fluid_.bounds(); crowded()) {
      sampler.cache = reserve<flow_sample<real_of<view>>>(flow_field, all.volume());
      for_each_cell(fluid_.backend(), all, sampler);
    }
    for_each_index(fluid_.backend(), finder_.size(),
                   sample_nodes<view, Size, Inspect>{finder_, sampler, values, inspect});
    return values;
  }

  /// Allocates all that `spread` needs, so that nothing can fail once a pass has run.
  [[nodiscard]] const spread_target& prepare_spread() {
    fluid_.forces_.allocate(force_kind::queued);
    lattice_.forces = fluid_.forces_.views();
    target_ = {finder_,
               finder_.cells,
               finder_.clock,
               reserve<spread_ledger>(ledger, 1),
               reserve<node>(found_nodes, finder_.size()),
               reserve<word>(cell_sums, 3 * fluid_.bounds().volume()),
               lattice_.walls.rows};
    return target_;
  }

  template <std::invocable<std::int64_t, bool> Force>
  void spread(const Force& force) {
    for_each_index(fluid_.backend(), finder_.size(), sum_forces<Force>{target_, force});
    const deposit_forces<real_of<view>> deposit{target_, std::max<std::int64_t>(lattice_.walls.slots, 1),
                                                unchecked<true>(lattice_.forces.queued)};
    if (crowded()) for_each_cell(fluid_.backend(), fluid_.bounds(), deposit);
    for_each_index(fluid_.backend(), deposit.wall_slots + (crowded() ? 0 : finder_.size()), deposit);
  }

  /// A call that has to wait anyway throws its own fault.
  void finish() const {
    if (!replayable<typename Fluid::backend_type> || copies_ > 0) fluid_.time_.throw_any_fault();
  }

  /// Also takes a result back to the host, if `bring` made a copy of it.
  template <int Size>
  void finish(const particle_array<double, Size>& brought, const particle_array<double, Size>& given) const {
    finish();
    if (brought.address() == given.address()) return;
    std::vector<vec<double, Size>> packed(count_);
    copy(fluid_.backend(), packed.data(), brought.address(), packed.size() * sizeof(packed[0]));
    for (std::int64_t particle = 0; particle < count_; ++particle) given.store(particle, packed[particle]);
  }

 private:
  using view = typename Fluid::view;

  enum purpose { node_terms, flow_field, ledger, found_nodes, cell_sums, first_copy };

  /// Whether a pass over all cells is cheaper than one over the nodes: a scattered access costs about three in
  /// order. On a GPU a small box takes as long as a launch either way, so there it gets the fewest launches.
  [[nodiscard]] bool crowded() const {
    constexpr std::int64_t worth_a_launch = replayable<typename Fluid::backend_type> ? 1 << 17 : 0;
    return 3 * finder_.size() > fluid_.bounds().volume() + worth_a_launch;
  }

  template <plain_data T>
  [[nodiscard]] T* reserve(int what, std::int64_t count) {
    return fluid_.workspace_.template reserve<T>(what, count, fluid_.time_.was_captured());
  }

  Fluid& fluid_;
  lattice_view<view> lattice_;
  std::int64_t count_;
  bool capturing_ = false;
  int copies_ = 0;
  node_finder finder_{};
  spread_target target_{};
};

}  // namespace detail
}  // namespace polylbm
