#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/backend/workspace.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/boundaries/immersed.hpp>
#include <polylbm/ek/options.hpp>
#include <polylbm/ek/poisson/electrostatics.hpp>
#include <polylbm/ek/quantities/tags.hpp>
#include <polylbm/ek/quantities/view.hpp>
#include <polylbm/ek/species/mixture.hpp>
#include <polylbm/ek/transport/model.hpp>
#include <polylbm/ek/transport/projection.hpp>
#include <polylbm/field/quantity.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/geometry/shape_ref.hpp>
#include <polylbm/grid/shear_window.hpp>
#include <polylbm/grid/sweep_order.hpp>
#include <polylbm/grid/warning_log.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace polylbm::detail {

class state_reader;
class state_writer;

/// What an electrolyte takes over from the fluid that it is coupled to.
struct carrying_fluid {
  owner_map walls;
  std::uint64_t wall_layout;
  double density;
  double viscosity;
  std::optional<shear_plane> shear;
  bool has_bodies;
};

/// What the last step's ions and field act on bodies with.
template <native_real Real>
struct solute_forces {
  field_in_medium<Real> electric;
  grid numbers;
  const std::uint32_t* owners;
  vec<const Real*> withheld;  ///< null if no species pushes
  link_limits links;
};

/// The core of an electrolyte: all of its state and its work, for all links, schemes and Poisson solvers.
/// `basic_electrolyte` documents the calls.
///
/// Its members are defined apart from it, so that `polylbm::prebuilt` can compile them once. Boundaries are
/// laid out, and the potential is solved, when they are next needed, so a call that only reads may do that
/// first.
template <native_real Real, backend Backend>
class solution {
 public:
  using real = Real;
  using backend_type = Backend;
  using site = ion_cell<Real>;

  struct models {
    const transport_model<Real, Backend>* transport;
    const poisson_model<Real, Backend>* poisson;
  };

  solution(const solution_options& given, models policies, Backend backend);
  solution(const solution_options& given, models policies, Backend backend, const communicator& among);
  solution(solution&& other) noexcept;
  solution& operator=(solution&& other) noexcept;
  ~solution();

  void step(std::int64_t count);
  void synchronize();
  void check();
  void set_external_field(const vector3& value);

  species add_species(const species_options& given);
  [[nodiscard]] int count_species() const { return mixture_.list().size(); }
  [[nodiscard]] species_options options_of(species which) const;

  boundary add_boundary(const shape_ref& solid, const boundary_condition& condition);
  void set_boundary(boundary handle, const boundary_condition& condition);
  void remove_boundary(boundary handle);
  /// The electric force, and then the charge.
  [[nodiscard]] vec<double, 4> load_on(boundary handle);
  [[nodiscard]] vec<double> osmotic_force_on(boundary handle);

  void add_reaction(const reaction& given, const std::optional<shape_ref>& where);
  [[nodiscard]] double current(axis normal, int coordinate);

  [[nodiscard]] const solution_options& options() const { return options_; }
  [[nodiscard]] const domain& parts() const { return parts_; }
  [[nodiscard]] Backend backend() const { return backend_; }
  [[nodiscard]] std::uint64_t steps() const { return time_.steps(); }
  [[nodiscard]] int poisson_iterations() const { return electric_.iterations(); }
  [[nodiscard]] std::size_t bytes() const { return *bytes_ + electric_.uncounted_bytes(); }
  void wait_for_backend() const { wait(backend_); }

  // Quantities.

  /// It does not wait for the GPU.
  template <quantity_of<site> Q>
  [[nodiscard]] ion_quantity_view<Real, Q> accessor(Q which) {
    if constexpr (std::derived_from<Q, species_quantity>) return {which, fields(Q::needed, which.of)};
    return {which, fields(Q::needed, std::nullopt)};
  }

  template <quantity_of<site> Q>
  [[nodiscard]] ion_quantity_view<Real, Q> reader(Q which) {
    refresh();
    return accessor(which);
  }

  template <quantity_of<site> Q>
  [[nodiscard]] ion_quantity_view<Real, Q> local_reader(Q which) {
    require_readable_alone(Q::name, Q::needed);
    return reader(which);
  }

  template <writable_quantity_of<site> Q>
  [[nodiscard]] ion_quantity_view<Real, Q> writer(Q which) {
    refresh();
    before_writing(which);
    const auto target = accessor(which);
    ghosts_filled_ = false;
    return target;
  }

  // What a fluid and point charges need.

  /// Lays the boundaries out if they have changed, so that a thousand of them cost one pass.
  void settle();

  /// Takes over a fluid's walls and shear, unless that would pass a limit, and checks the limits if anything
  /// has changed.
  void meet_fluid(const carrying_fluid& fluid);

  /// The shear's offset, for the caller to write, or null.
  [[nodiscard]] double* offset_to_write();

  void require_room_for_charge(double charge) const;

  /// Bodies write their room and charge into the imprint, which `take_imprint` then takes over.
  [[nodiscard]] body_imprint imprint_to_write(double largest_charge);
  void take_imprint(const body_imprint& written);
  [[nodiscard]] solute_forces<Real> forces_on_bodies() const;

  /// Now and then, it warns of a flow that smears a species.
  void watch_advection();

  /// Warns of open ends through which the box would charge itself. A step must have placed all charges.
  void watch_open_ends();

  void solve();

  /// The flow that carries the species, for the caller to write.
  [[nodiscard]] field_view<Real, 3> velocity_to_write();

  /// Whether any species has friction.
  [[nodiscard]] bool pushes() const;

  /// One step in the flow that the caller has written. It writes the friction to the planes of `force` that are
  /// not null, if it `pushes`. `is_confined` says that the fluid has surfaces, and passes through none of them.
  void advance_in_flow(const vec<Real*>& force, function_ref<bool()> is_confined);

  /// The plane of the point charges, for the caller to write.
  [[nodiscard]] Real* point_charges_to_write();

  [[nodiscard]] const grid& numbers() const { return numbers_; }
  [[nodiscard]] timeline<Backend>& time() { return time_; }
  [[nodiscard]] workspace<Backend>& scratch_memory() { return workspace_; }

  // What a checkpoint needs. `ek/saving.hpp` defines these.

  void describe(state_writer& out);
  void admit(const state_reader& in) const;
  [[nodiscard]] std::function<void()> prepare(const state_reader& in);

 private:
  solution(const solution_options& given, models policies, std::shared_ptr<std::size_t> bytes, Backend backend,
           const domain& parts);

  static const solution_options& checked(const solution_options& given, models policies);
  static domain checked_domain(const solution_options& given, models policies, const communicator& among);

  [[nodiscard]] const team& ranks() const { return parts_.ranks(); }
  /// The fields that drive the species. Unless `stepping`, their clock holds the step, which may take a wait.
  [[nodiscard]] driving_fields<Real> now(bool stepping = false) const;

  [[nodiscard]] const field_view<Real>& room() const {
    return bodies_ ? bodies_.room.view() : boundaries_.room();
  }
  [[nodiscard]] std::optional<shear_plane> plane() const;
  void take_shear(std::optional<shear_plane> given);
  void take_bodies(bool has_bodies);
  void take_projection(bool is_on);

  /// Gives the outlets the flow that arrives there.
  void extend_velocity();
  void advance(const vec<Real*>& force);

  /// Refuses a capture unless its steps have nothing to allocate or check.
  void admit_capture(bool is_as_before);

  /// Forgets what a replay may have made stale.
  void follow_graphs();

  void expect_charges();
  void expect_medium(std::string_view what);
  void expect_condition(const rule& given);
  boundary start_condition(boundary handle);
  /// Notes that the boundaries must be laid out again. Without a window, any cell may have changed.
  void layout_changed(std::optional<box> window = {});

  /// Lets the cells lose their ions that earlier changes have closed, before the next change can open them
  /// again.
  void settle_species();

  /// Settles, and throws what a kernel has found wrong.
  void refresh();

  /// Brings up to date all that a cell reads around itself, with one exchange.
  void update();
  void start_update();
  void mirror_open_ends();

  [[nodiscard]] std::string beyond_limits(std::optional<double> most_pressure,
                                          const owner_map& walls = {}) const;
  void require_fit_for(std::optional<shear_plane> plane, bool has_bodies) const;
  void require_shearable(shear_plane plane) const;
  void require_even_rows(shear_plane plane) const;
  void check_limits(std::optional<double> most_pressure);
  void check_advection();
  void check_outlets();
  [[nodiscard]] const boundary_record<Backend>& up_to_date(std::string_view what, boundary handle);

  [[nodiscard]] ion_fields<Real> fields(needs needed, std::optional<species> of);
  void require_readable_alone(std::string_view name, needs needed) const;
  void before_writing(species_density_tag which);
  void before_writing(potential_tag which);
  void before_writing(permittivity_tag which);
  void before_writing(solvent_velocity_tag which);

  [[nodiscard]] std::string policy_names() const;
  void restore(const state_reader& in);
  void restore_charges(const state_reader& in);
  void restore_surroundings(const state_reader& in);

  std::shared_ptr<std::size_t> bytes_;  ///< shared with the state that a checkpoint builds beside this one
  Backend backend_;
  domain parts_;
  solution_options options_;
  models models_;
  grid numbers_;
  sweep_order order_;
  ghost_exchange<Real, Backend> ghosts_;
  mixture<Real, Backend> mixture_;
  boundaries<Real, Backend> boundaries_;
  electrostatics<Real, Backend> electric_;
  timeline<Backend> time_;
  workspace<Backend> workspace_;
  planar_array<Real, 3, Backend> velocity_;
  flow_projection<Real, Backend> projection_;
  immersed_bodies<Real, Backend> bodies_;
  buffer<double, Backend> offset_;
  shear_window<Real, Backend> rows_;
  warning_log warnings_;
  std::vector<box> unsettled_;  ///< the windows of the boundaries that have changed since the last layout
  std::optional<double> most_pressure_;  ///< that the fluid bears, if the last step was coupled
  bool laid_out_ = false;
  bool all_unsettled_ = false;  ///< whether more than boundaries has changed
  bool advection_checked_ = false;
  bool ghosts_filled_ = false;
  bool limits_checked_ = false;
  bool rehearsed_ = false;  ///< whether a step has allocated all that the next one needs
};

}  // namespace polylbm::detail
