#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/options.hpp>
#include <polylbm/ek/poisson/electrostatics.hpp>
#include <polylbm/ek/checks/health.hpp>
#include <polylbm/ek/species/mixture.hpp>
#include <polylbm/ek/boundaries/osmotic_force.hpp>
#include <polylbm/ek/poisson/iterative.hpp>
#include <polylbm/ek/quantities.hpp>
#include <polylbm/geometry/labels.hpp>
#include <polylbm/geometry/rasterise.hpp>
#include <polylbm/backend/timeline.hpp>
#include <polylbm/backend/workspace.hpp>
#include <polylbm/grid/communicator.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/ghost_exchange.hpp>
#include <polylbm/field/quantity_operations.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace polylbm {

template <class Links = d3q27, class Precision = double, class Scheme = central,
          class Poisson = iterative_poisson, class Backend = cpu>
class electrolyte;

namespace detail {

template <class T>
inline constexpr bool is_electrolyte = false;
template <class... Policies>
inline constexpr bool is_electrolyte<electrolyte<Policies...>> = true;

template <class T>
concept any_electrolyte = is_electrolyte<std::remove_const_t<T>>;

struct fluid_coupling;
struct point_coupling;
template <any_electrolyte Ions>
class electrolyte_state;

}  // namespace detail

/// Dissolved species that diffuse, migrate, are carried by a flow, fluctuate and react, in a box that is
/// periodic until boundaries close it. `step(fluid, ions)` couples them to a fluid.
///
/// The policies must model `link_stencil`, `float` or `double`, `flux_scheme_for`, `poisson_for` and `backend`.
/// Quantities are read and written by `get`, `set`, `add`, `fill` and `sum`. A call that throws on bad input
/// has changed nothing.
template <class Links, class Precision, class Scheme, class Poisson, class Backend>
class electrolyte
    : public detail::quantity_operations<electrolyte<Links, Precision, Scheme, Poisson, Backend>,
                                         detail::ion_cell<typename detail::checked_ion_policies<
                                             Links, Precision, Scheme, Poisson, Backend>::precision_type>> {
  using policies = detail::checked_ion_policies<Links, Precision, Scheme, Poisson, Backend>;

 public:
  using links_type = typename policies::links_type;
  using precision_type = typename policies::precision_type;
  using scheme_type = typename policies::scheme_type;
  using poisson_type = typename policies::poisson_type;
  using backend_type = typename policies::backend_type;
  using options = electrolyte_options<scheme_type, poisson_type>;

  /// With a communicator the box is split among its ranks, and every call that changes or reads the species is
  /// collective.
  explicit electrolyte(const options& given, backend_type backend = {}, const communicator& among = {})
      : electrolyte(given, backend, detail::checked_domain<links_type, real, backend_type>(given, among)) {}

  /// On GPUs each rank first makes a device of its node the current one.
  electrolyte(const options& given, const communicator& among)
      : electrolyte(given, detail::on_own_device<backend_type>(among), among) {}

  /// Steps alone, in the flow that `solvent_velocity` holds. The first step after a change checks the scheme's
  /// limits. On one GPU later ones only queue their work, unless the solver is iterative.
  void step(std::int64_t count = 1) {
    ranks().require_same("the electrolyte's step ", count);
    detail::require_steps(count);
    prepare({});
    for (std::int64_t k = 0; k < count; ++k) advance({});
  }

  /// Waits until the queued steps are done. Reading a quantity waits by itself. On several ranks it also solves
  /// for the potential, so that `get_local` can read what depends on that.
  void synchronize() const {
    ranks().require_same("the electrolyte's synchronize");
    if (parts_.is_split()) {
      settle();
      update();
    }
    wait(backend_);
    faults_.throw_any_fault();
  }

  /// Throws `std::runtime_error`, with the species, the first such cell and the likely cause, if a density is
  /// not finite or, without noise, is clearly negative.
  void check() const {
    ranks().require_same("the electrolyte's check");
    refresh();
    const std::string symptom = first_bad_density(backend_, parts_, numbers_, mixture_.list());
    if (symptom.empty()) return;
    const std::string cause = beyond_limits(most_pressure_);
    detail::fail<std::runtime_error>(
        "the electrolyte has blown up by step ", steps_, ": ", symptom, ". Likely cause: ",
        cause.empty()
            ? "a potential, flow, reaction or fixed flux takes more from a cell in a step than it holds"
            : cause);
  }

  [[nodiscard]] backend_type backend() const { return backend_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] double kT() const { return options_.kT; }
  [[nodiscard]] Eigen::Vector3d external_field() const { return detail::to_result(electric_.external_field()); }
  /// Of the last solution, if the solver iterates.
  [[nodiscard]] int poisson_iterations() const { return electric_.iterations(); }
  /// The memory that this rank holds on the backend.
  [[nodiscard]] std::size_t bytes() const {
    return mixture_.bytes() + boundaries_.bytes() + electric_.bytes() + velocity_.bytes() + ghosts_.bytes() +
           workspace_.bytes();
  }

  void set_external_field(const vector3& value) {
    ranks().require_same("set_external_field ", value);
    detail::require_finite<real>("external_field", value);
    electric_.set_external_field(value);
    checked_ = false;
  }

  species add_species(const species_options& given) {
    ranks().require_same("add_species ", detail::label_of_species(given));
    detail::require_species<links_type, real>(detail::label_of(given), given, kT());
    if (given.valency != 0) expect_charges();
    const species added = mixture_.add(given, ranks());
    layout_changed();
    return added;
  }

  /// In the order of adding.
  [[nodiscard]] std::vector<species> all_species() const {
    std::vector<species> all;
    for (const auto& each : mixture_.list()) all.push_back(mixture_.list().handle_of(each));
    return all;
  }

  [[nodiscard]] species_options options_of(species which) const { return mixture_.list()[which].options; }

  /// Cells that it closes to a species lose what they held of it. No other cell changes.
  template <shape Shape>
  boundary add_boundary(const Shape& solid, const boundary_condition& condition) {
    const detail::described_condition described =
        admit(condition, "add_boundary ", detail::label_of_shape(solid));
    return begin(boundaries_.add(cells_of(solid), described));
  }

  /// Gives the boundary another condition, such as a new voltage.
  void set_boundary(boundary handle, const boundary_condition& condition) {
    const detail::described_condition described = admit(condition, "set_boundary ", handle.id);
    refresh();
    boundaries_.set(handle, described);
    begin(handle);
  }

  /// Cells that it opens are empty.
  void remove_boundary(boundary handle) {
    ranks().require_same("remove_boundary ", handle.id);
    refresh();
    boundaries_.remove(handle);
    layout_changed();
  }

  /// The electric force on the boundary's charges, and on its faces where the permittivity jumps.
  [[nodiscard]] Eigen::Vector3d force_on(boundary handle) const { return load_on(handle).template head<3>(); }

  /// What the ions press on the boundary with. With `force_on` and the fluid's drag, that is the whole force.
  [[nodiscard]] Eigen::Vector3d osmotic_force_on(boundary handle) const {
    const auto& solid = loaded("osmotic force", handle);
    vec<double> total{};
    for (const auto& each : mixture_.list())
      total = total + solid.cells.sum(detail::osmotic_load<law_type>{law(), mixture_.view(each, now()), kT()});
    return detail::to_result(ranks().combine(total));
  }

  /// Its fixed charge, or what is induced on it if it is an electrode.
  [[nodiscard]] double charge_on(boundary handle) const { return load_on(handle)[3]; }

  void add_reaction(const reaction& given) {
    ranks().require_same("add_reaction ", detail::label_of_reaction(given));
    mixture_.add(given, std::nullopt);
  }

  /// It acts in the shape's cells only.
  template <shape Shape>
  void add_reaction(const reaction& given, const Shape& where) {
    ranks().require_same("add_reaction ", detail::label_of_reaction(given), " in ",
                         detail::label_of_shape(where));
    mixture_.add(given, detail::patch<backend_type>(backend_, parts_.part(), cells_of(where)));
  }

  /// The charge that the next step moves up the axis through the plane at a coordinate, which is the lower face
  /// of the cells with that coordinate.
  [[nodiscard]] double current(axis normal, int coordinate) const {
    ranks().require_same("current along axis ", static_cast<int>(normal), " at ", coordinate);
    const int a = detail::index_of(normal);
    const int length = this->cells()[a];
    if (coordinate < 0 || coordinate >= length) {
      detail::fail<std::out_of_range>("the plane is at ", "xyz"[a], " = ", coordinate,
                                      "; it must be from 0 to ", length - 1);
    }
    const box sheet = detail::sheet_of(parts_.whole(), a, coordinate);
    refresh();
    update();
    double total = 0;
    for (const auto& each : mixture_.list()) {
      const detail::flux_from_below<law_type> term{{{}, law()}, mixture_.view(each, now()), a};
      if (each.options.valency != 0) total += each.options.valency * parts_.total(backend_, sheet, 0.0, term);
    }
    return total;
  }

 private:
  using real = precision_type;
  using law_type = detail::link_law<links_type, real, scheme_type>;
  using site = detail::ion_cell<real>;
  friend detail::quantity_operations<electrolyte, site>;
  friend detail::fluid_coupling;
  friend detail::point_coupling;
  template <detail::any_electrolyte Ions>
  friend class detail::electrolyte_state;

  static constexpr bool solves = !std::same_as<poisson_type, no_poisson>;

  electrolyte(const options& given, backend_type backend, detail::domain parts)
      : parts_(std::move(parts)),
        options_(given),
        backend_(backend),
        numbers_(ranks().agreed([&] { return detail::grid(backend, parts_.part()); })),
        ghosts_(backend, parts_),
        mixture_(backend, numbers_, given.kT, given.seed),
        boundaries_(backend, parts_),
        electric_(backend, ranks(), numbers_, given.permittivity, given.external_field,
                  solver_maker(given.poisson)),
        faults_(ranks().agreed([&] { return detail::timeline(backend, parts_.is_split()); })),
        workspace_(backend) {}

  [[nodiscard]] const detail::team& ranks() const { return parts_.ranks(); }

  template <shape Shape>
  [[nodiscard]] detail::cell_set cells_of(const Shape& solid) const {
    return ranks().agreed([&] { return detail::rasterise(solid, parts_.part()); });
  }

  [[nodiscard]] auto solver_maker([[maybe_unused]] const poisson_type& policy) const {
    typename detail::electrostatics<real, backend_type>::solver_maker maker;
    if constexpr (solves) {
      maker = [policy, backend = backend_, parts = parts_](const poisson_problem<real>& problem) {
        return std::make_unique<detail::solver_adapter<real, backend_type, poisson_type>>(policy, backend,
                                                                                          parts, problem);
      };
    }
    return maker;
  }

  [[nodiscard]] law_type law() const {
    return {options_.scheme, detail::convert<real>(electric_.external_field())};
  }

  [[nodiscard]] detail::surroundings<law_type> now() const {
    return {law(), electric_.potential(), velocity_.view(), steps_};
  }

  void expect_charges() {
    if (solves)
      detail::require_given<real>("permittivity", options_.permittivity,
                                  "for Poisson's equation; set the option");
    electric_.switch_on();
  }

  void expect_medium(std::string_view what) {
    if (!detail::poisson_in_media<poisson_type, real, backend_type>)
      detail::fail("this Poisson policy cannot take ", what, "; use iterative_poisson");
    expect_charges();
  }

  template <detail::printable Place>
  detail::described_condition admit(const boundary_condition& condition, std::string_view call,
                                    const Place& place) {
    detail::described_condition described = std::visit(detail::describe{}, condition);
    ranks().require_same(call, place, " with ", described);
    admit(described.rule);
    return described;
  }

  void admit(const detail::rule& given) {
    if (given.of) static_cast<void>(mixture_.list()[*given.of]);
    if (given.is_charge()) expect_charges();
    if (given.kind == detail::condition_kind::electrode) expect_medium("an electrode");
  }

  /// A fixed density holds from the moment that it is given.
  boundary begin(boundary handle) {
    if (const auto& given = boundaries_[handle]; given.rule.kind == detail::condition_kind::fixed_density) {
      given.cells.for_each(
          detail::write_density<real>{numbers_, mixture_.list()[*given.rule.of].values(), given.value()});
    }
    layout_changed();
    return handle;
  }

  void layout_changed() {
    laid_out_ = checked_ = ghosts_filled_ = false;
    electric_.charges_changed();
  }

  /// Boundaries are laid out when they are next needed, so that a thousand of them cost one pass.
  void settle() const {
    if (capture_id(backend_) != 0) detail::fail<std::logic_error>("a CUDA graph cannot capture an electrolyte");
    if (laid_out_ || !boundaries_.used()) return;
    boundaries_.mark_solids();
    ranks().agree([&] { mixture_.lay_out(boundaries_, law()); });
    electric_.lay_out(boundaries_);
    laid_out_ = true;
  }

  void refresh() const {
    settle();
    faults_.throw_any_fault();
  }

  [[nodiscard]] std::string beyond_limits(std::optional<double> most_pressure,
                                          const detail::wall_map& walls = {}) const {
    std::string found;
    if (mixture_.list().size() == 0) return found;
    for (const auto& each : mixture_.list()) {
      if (found.empty())
        found = field_beyond_limit(law(), detail::label_of(each.options), mixture_.mover(each));
    }
    if (found.empty() && electric_.solves())
      found = mixture_.limits(ranks(), walls).template screening<links_type>(electric_.field());
    if (found.empty() && most_pressure) found = mixture_.limits(ranks(), walls).osmosis(*most_pressure);
    return found;
  }

  void prepare(std::optional<double> most_pressure) {
    settle();
    if (!checked_ || most_pressure != most_pressure_) detail::refuse_if_any(beyond_limits(most_pressure));
    most_pressure_ = most_pressure;
    checked_ = true;
  }

  void solve() const {
    if (!electric_.is_solved()) ghosts_filled_ = false;
    electric_.solve(mixture_.list(), ghosts_);
  }

  /// Brings up to date all that a cell reads around itself, with one exchange.
  void update() const {
    solve();
    if (ghosts_filled_ || !parts_.is_split()) return;
    std::vector<real*> planes{electric_.potential().data(), velocity_.plane(0), velocity_.plane(1),
                              velocity_.plane(2)};
    for (const auto& each : mixture_.list()) planes.push_back(each.density.plane());
    ghosts_.fill(planes);
    ghosts_filled_ = true;
  }

  void advance(const vec<real*>& force) {
    update();
    mixture_.advance(now(), force);
    ghosts_filled_ = false;
    electric_.charges_changed();
    ++steps_;
  }

  void allocate_velocity() {
    if (!velocity_) velocity_ = ranks().agreed([&] { return decltype(velocity_)(backend_, parts_.part()); });
  }

  /// Does not wait for the GPU.
  template <detail::quantity_of<site> Q>
  [[nodiscard]] auto accessor(Q which) const {
    settle();
    if (Q::needed == detail::needs::charge) electric_.sum_charges(mixture_.list());
    if (Q::needed == detail::needs::potential) update();
    detail::ion_fields<real> fields{numbers_,
                                    electric_.field(),
                                    electric_.charge(),
                                    electric_.potential(),
                                    electric_.varying_permittivity(),
                                    velocity_.view(),
                                    boundaries_.standing()};
    if constexpr (std::derived_from<Q, detail::species_quantity>) {
      const auto& own = mixture_.list()[which.of];
      fields.values = own.values();
      fields.species = mixture_.view(own, now());
    }
    const auto bound = detail::under_law(which, law());
    return detail::ion_quantity_view<real, std::remove_const_t<decltype(bound)>>{bound, fields};
  }

  template <detail::quantity_of<site> Q>
  [[nodiscard]] auto reader(Q which) const {
    refresh();
    return accessor(which);
  }

  template <detail::quantity_of<site> Q>
  [[nodiscard]] auto local_reader(Q which) const {
    const bool unsolved = Q::needed == detail::needs::potential && !(electric_.is_solved() && ghosts_filled_);
    if (parts_.is_split() && (unsolved || (!laid_out_ && boundaries_.used()))) {
      detail::fail<std::logic_error>("this rank cannot bring ", Q::name,
                                     " up to date by itself; call synchronize() on all ranks before get_local");
    }
    return reader(which);
  }

  template <detail::writable_quantity_of<site> Q>
  [[nodiscard]] auto writer(Q which) {
    refresh();
    if constexpr (std::same_as<Q, detail::potential_tag>) {
      if (solves) detail::fail("the potential follows from the charges; to set it, use the policy no_poisson");
      electric_.allocate_potential();
    } else if constexpr (std::same_as<Q, detail::solvent_velocity_tag>) {
      allocate_velocity();
    } else if constexpr (std::same_as<Q, detail::permittivity_tag>) {
      expect_medium("a permittivity that varies");
      electric_.allocate_permittivity();
      electric_.medium_changed();
      checked_ = false;
    } else {
      electric_.charges_changed();
      checked_ = false;
    }
    const auto target = accessor(which);
    ghosts_filled_ = false;
    return target;
  }

  /// The boundary, with all that acts on it up to date.
  [[nodiscard]] const detail::boundary_record<backend_type>& loaded(std::string_view what,
                                                                    boundary handle) const {
    ranks().require_same("the ", what, " on boundary ", handle.id);
    const auto& solid = boundaries_[handle];
    refresh();
    update();
    return solid;
  }

  [[nodiscard]] Eigen::Vector4d load_on(boundary handle) const {
    const auto& solid = loaded("load", handle);
    const detail::electric_load<real> load{electric_.field(), solid.cells.view(),
                                           charge_of(solid, boundaries_)};
    return detail::to_result(ranks().combine(solid.cells.sum(load)));
  }

  detail::domain parts_;
  options options_;  ///< its external field is the first one
  backend_type backend_;
  detail::grid numbers_;
  detail::ghost_exchange<real, backend_type> ghosts_;
  // A call that only reads may first lay out the boundaries, or solve for the potential.
  mutable detail::mixture<real, backend_type> mixture_;
  mutable detail::boundaries<real, backend_type> boundaries_;
  mutable detail::electrostatics<real, backend_type> electric_;
  mutable detail::timeline<backend_type> faults_;
  mutable detail::workspace<backend_type> workspace_;
  detail::planar_array<real, 3, backend_type> velocity_;
  std::optional<double> most_pressure_;  ///< that the fluid bears, if the last step was coupled
  std::uint64_t steps_ = 0;
  mutable bool laid_out_ = false;
  mutable bool ghosts_filled_ = false;
  bool checked_ = false;
};

}  // namespace polylbm
