#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/backend/workspace.hpp>
#include <polylbm/coupling/bodies/layout.hpp>
#include <polylbm/coupling/bodies/options.hpp>
#include <polylbm/coupling/bodies/roster.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/field/state/reader.hpp>
#include <polylbm/field/state/writer.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/options.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace polylbm::detail {

/// The bodies at one time, on the host.
struct body_census {
  std::vector<body_state> states;
  periodic_images images;
  int dimensions;
};

/// The bodies on the backend, for kernels that are not the suspension's.
struct body_lists {
  body_arrays all;
  const int* first_batches;
  int count;
  int batches;
  double largest_charge;  ///< the largest absolute charge of a body
};

/// A suspension's core, whatever its fluid's policies. `suspension` documents the calls.
class suspension_interface {
 public:
  virtual ~suspension_interface() = default;

  virtual body add(const body_options& given) = 0;
  virtual void remove(body handle) = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual const suspension_options& options() const = 0;
  virtual void set_options(const suspension_options& given) = 0;

  [[nodiscard]] virtual body_state state_of(body handle) = 0;
  [[nodiscard]] virtual periodic_images images() const = 0;
  virtual void set(body_value which, body handle, const vec<double>& value) = 0;
  virtual void get(body_value which, const writable_particle_vectors& results) = 0;
  virtual void set(body_value which, const particle_vectors& given) = 0;
  [[nodiscard]] virtual body_census census() = 0;

  /// The cells that no wall or opening has.
  [[nodiscard]] virtual double open_cells() = 0;
  [[nodiscard]] virtual const domain& parts() const = 0;
  [[nodiscard]] virtual const flow_options& fluid_options() const = 0;
  [[nodiscard]] virtual std::uint64_t steps() const = 0;

  virtual void step(std::int64_t count) = 0;

  /// Makes the bodies ready as a step does, with the same checks, and returns their arrays.
  [[nodiscard]] virtual body_lists ready_for_solutes() = 0;

  /// Takes the bodies out of the fluid, and itself with them. It neither communicates nor refuses.
  virtual void leave() = 0;
};

/// The parts of a fluid that bodies work with.
template <backend Backend>
struct body_carrier {
  Backend backend;
  const domain& parts;
  const flow_options& options;
  const velocity_set& stencil;
  timeline<Backend>& time;
  workspace<Backend>& memory;
  double least_momentum;  ///< the smallest momentum that the fluid's precision resolves
};

/// All of a suspension that does not touch the populations. Its members are defined apart from it, so that
/// `polylbm::prebuilt` can compile them once.
///
/// The bodies live on the backend. Adding or removing one opens a roster on the host, which then holds the
/// truth until the next step or array lays them out again.
template <backend Backend>
class body_core : public suspension_interface {
 public:
  body add(const body_options& given) final;
  void remove(body handle) final;
  [[nodiscard]] std::size_t size() const final { return size_; }
  [[nodiscard]] const suspension_options& options() const final { return options_; }
  void set_options(const suspension_options& given) final;

  [[nodiscard]] body_state state_of(body handle) final;
  [[nodiscard]] periodic_images images() const final;
  void set(body_value which, body handle, const vec<double>& value) final;
  void get(body_value which, const writable_particle_vectors& results) final;
  void set(body_value which, const particle_vectors& given) final;
  [[nodiscard]] body_census census() final;

  [[nodiscard]] double open_cells() final;
  [[nodiscard]] body_lists ready_for_solutes() final;
  [[nodiscard]] const domain& parts() const final { return fluid_.parts; }
  [[nodiscard]] const flow_options& fluid_options() const final { return fluid_.options; }
  [[nodiscard]] std::uint64_t steps() const final { return fluid_.time.steps(); }

 protected:
  explicit body_core(const body_carrier<Backend>& fluid);

  [[nodiscard]] virtual body_box frame() const = 0;
  [[nodiscard]] virtual wall_map walls() const = 0;
  [[nodiscard]] virtual std::uint64_t wall_layout() const = 0;
  virtual void uncover(const body_window& window, const box& cells, body_number number) = 0;
  virtual void note_new_claims() = 0;

  [[nodiscard]] cover_map covered_cells() const;
  [[nodiscard]] const body_layout<Backend>& layout() const { return layout_; }
  [[nodiscard]] const vec<double>& balancing_force() const { return counterforce_; }

  /// The parts of a step, in their order. The links are summed before `solve`, and bounced after it.
  void make_ready();
  void place();
  void bid();
  void list_links();
  void solve();

  void throw_known_fault() const;
  void uncover_all();
  void rebuild_map() { roster_ ? lay_out() : map_anew(); }
  void save(state_writer& out);
  [[nodiscard]] std::function<void()> prepare_to_load(const state_reader& in);

 private:
  [[nodiscard]] const team& ranks() const { return fluid_.parts.ranks(); }
  [[nodiscard]] std::size_t place_of(body handle) const;
  [[nodiscard]] std::vector<body_state> download() const;
  [[nodiscard]] body_window window_of(const body_state& state) const;
  void require_clear_of_walls(const body_state& state, double allowed) const;
  void open_roster();
  void lay_out();
  void map_anew();
  void balance();

  body_carrier<Backend> fluid_;
  suspension_options options_;
  std::size_t size_ = 0;
  std::uint64_t last_id_ = 0;
  std::optional<body_roster<>> roster_;
  body_layout<Backend> layout_;
  planar_array<body_number, 1, Backend> map_;
  planar_array<body_number, 1, Backend> plane_map_;
  std::optional<std::uint64_t> checked_walls_;  ///< the walls' layout that the bodies are known to be clear of
  std::optional<std::uint64_t> balanced_for_;   ///< the walls' layout that the counterforce was found for
  vec<double> counterforce_{};
};

}  // namespace polylbm::detail
