#pragma once

#include <polylbm/ek/checks/advection.hpp>
#include <polylbm/ek/checks/health.hpp>
#include <polylbm/ek/solution.hpp>

#include <bit>

// The members of an electrolyte's core.

namespace polylbm::detail {

template <native_real Real, backend Backend>
solution<Real, Backend>::solution(const solution_options& given, models policies, Backend backend)
    : solution(given, policies, std::make_shared<std::size_t>(), backend,
               domain(checked(given, policies).cells)) {}

template <native_real Real, backend Backend>
solution<Real, Backend>::solution(const solution_options& given, models policies, Backend backend,
                                  const communicator& among)
    : solution(given, policies, std::make_shared<std::size_t>(), backend,
               checked_domain(given, policies, among)) {}

template <native_real Real, backend Backend>
solution<Real, Backend>::solution(const solution_options& given, models policies,
                                  std::shared_ptr<std::size_t> bytes, Backend backend, domain parts)
    : bytes_(std::move(bytes)),
      backend_(counted_in(backend, bytes_.get())),
      parts_(std::move(parts)),
      options_(given),
      models_(policies),
      numbers_(ranks().agreed([&] { return grid(backend, parts_.part()); })),
      ghosts_(backend_, parts_),
      mixture_(backend_, numbers_, *policies.transport, given.kT, given.seed),
      boundaries_(backend_, parts_),
      electric_(backend_, parts_, given.permittivity, given.external_field, *policies.poisson, given.poisson),
      faults_(ranks().agreed([&] { return timeline(backend_, parts_.is_split()); })),
      workspace_(backend_) {}

template <native_real Real, backend Backend>
solution<Real, Backend>::solution(solution&& other) noexcept = default;

template <native_real Real, backend Backend>
solution<Real, Backend>& solution<Real, Backend>::operator=(solution&& other) noexcept = default;

template <native_real Real, backend Backend>
solution<Real, Backend>::~solution() = default;

template <native_real Real, backend Backend>
const solution_options& solution<Real, Backend>::checked(const solution_options& given, models policies) {
  require_options<Real>(given);
  policies.transport->validate(given.scheme);
  policies.poisson->validate(given.poisson);
  return given;
}

template <native_real Real, backend Backend>
domain solution<Real, Backend>::checked_domain(const solution_options& given, models policies,
                                               const communicator& among) {
  ranks_of(among).require_same("an electrolyte of ", with_commas(listed_options(given, all_digits)),
                               ", policies ", policies.transport->signature(), ' ',
                               given.poisson.type().name());
  if (among.size() > 1 && !policies.poisson->on_ranks)
    fail("a Poisson policy of one's own runs on one rank only; use iterative_poisson or fft_poisson");
  return {checked(given, policies).cells, among};
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::step(std::int64_t count) {
  ranks().require_same("the electrolyte's step ", count);
  require_steps(count);
  check_limits({});
  for (std::int64_t k = 0; k < count; ++k) {
    advance({});
    watch_advection();
  }
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::advance(const vec<Real*>& force) {
  update();
  mixture_.advance(now(), force);
  ghosts_filled_ = false;
  electric_.charges_changed();
  ++steps_;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::synchronize() {
  ranks().require_same("the electrolyte's synchronize");
  if (parts_.is_split()) {
    settle();
    update();
  }
  wait(backend_);
  faults_.throw_any_fault();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::check() {
  ranks().require_same("the electrolyte's check");
  refresh();
  const std::string symptom = first_bad_density(backend_, parts_, numbers_, mixture_.list());
  if (symptom.empty()) return check_advection();
  const std::string cause = beyond_limits(most_pressure_);
  fail<std::runtime_error>(
      "the electrolyte has blown up by step ", steps_, ": ", symptom, ". Likely cause: ",
      cause.empty() ? "a potential, flow, reaction or fixed flux takes more from a cell in a step than it holds"
                    : cause);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::set_external_field(const vector3& value) {
  ranks().require_same("set_external_field ", value);
  require_finite<Real>("external_field", value);
  options_.external_field = value;
  electric_.set_external_field(value);
  limits_checked_ = false;
}

template <native_real Real, backend Backend>
species solution<Real, Backend>::add_species(const species_options& given) {
  ranks().require_same("add_species ", label_of_species(given));
  require_species<Real>(models_.transport->limits, label_of(given), given, options_.kT);
  if (given.valency != 0) expect_charges();
  const species added = mixture_.add(given, ranks());
  layout_changed();
  return added;
}

template <native_real Real, backend Backend>
species_options solution<Real, Backend>::options_of(species which) const {
  return mixture_.list()[which].options;
}

template <native_real Real, backend Backend>
boundary solution<Real, Backend>::add_boundary(const shape_ref& solid, const boundary_condition& condition) {
  const described_condition described = std::visit(describe_condition<>{}, condition);
  ranks().require_same("add_boundary ", solid, " with ", described);
  expect_condition(described.rule);
  return start_condition(boundaries_.add(solid.cells(parts_, warnings_), described));
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::set_boundary(boundary handle, const boundary_condition& condition) {
  const described_condition described = std::visit(describe_condition<>{}, condition);
  ranks().require_same("set_boundary ", handle.id, " with ", described);
  expect_condition(described.rule);
  settle_species();
  boundaries_.set(handle, described);
  start_condition(handle);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::remove_boundary(boundary handle) {
  ranks().require_same("remove_boundary ", handle.id);
  const box window = boundaries_[handle].cells.where().window;
  settle_species();
  boundaries_.remove(handle);
  layout_changed(window);
}

template <native_real Real, backend Backend>
const boundary_record<Backend>& solution<Real, Backend>::up_to_date(std::string_view what, boundary handle) {
  ranks().require_same("the ", what, " on boundary ", handle.id);
  const auto& solid = boundaries_[handle];
  refresh();
  update();
  return solid;
}

template <native_real Real, backend Backend>
vec<double, 4> solution<Real, Backend>::load_on(boundary handle) {
  const auto& solid = up_to_date("load", handle);
  const electric_load<Real> load{electric_.field(), solid.cells.view(), charge_of(solid, boundaries_)};
  return ranks().combine(solid.cells.sum(load));
}

template <native_real Real, backend Backend>
vec<double> solution<Real, Backend>::osmotic_force_on(boundary handle) {
  const auto& solid = up_to_date("osmotic force", handle);
  vec<double> total{};
  for (const auto& each : mixture_.list()) {
    total = total + models_.transport->osmotic_force(now().law.external_field, solid.cells,
                                                     mixture_.view(each, now()), options_.kT);
  }
  return ranks().combine(total);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::add_reaction(const reaction& given, const std::optional<shape_ref>& where) {
  if (!where) {
    ranks().require_same("add_reaction ", label_of_reaction(given));
    return mixture_.add(given, std::nullopt);
  }
  ranks().require_same("add_reaction ", label_of_reaction(given), " in ", *where);
  mixture_.add(given, patch<Backend>(backend_, parts_.part(), where->cells(parts_, warnings_)));
}

template <native_real Real, backend Backend>
double solution<Real, Backend>::current(axis normal, int coordinate) {
  ranks().require_same("current along axis ", static_cast<int>(normal), " at ", coordinate);
  const int a = index_of(normal);
  const int length = options_.cells[a];
  if (coordinate < 0 || coordinate >= length)
    fail<std::out_of_range>("the plane is at ", "xyz"[a], " = ", coordinate, "; it must be from 0 to ",
                            length - 1);
  const box sheet = intersection(sheet_of(parts_.whole(), a, coordinate), parts_.own());
  refresh();
  update();
  double total = 0;
  for (const auto& each : mixture_.list()) {
    if (each.options.valency == 0) continue;
    total += each.options.valency * ranks().combine(models_.transport->inflow(
                                        now().law, backend_, mixture_.view(each, now()), sheet, a));
  }
  return total;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::settle() {
  if (capture_id(backend_) != 0) fail<std::logic_error>("a CUDA graph cannot capture an electrolyte");
  if (laid_out_ || !boundaries_.used()) return;
  boundaries_.mark_solids();
  ranks().agree([&] { mixture_.lay_out(boundaries_); });
  electric_.lay_out(boundaries_);
  laid_out_ = true;
  all_unsettled_ = false;
  unsettled_.clear();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::meet_fluid(const owner_map& walls, std::uint64_t layout, double density,
                                         double viscosity) {
  const double most_pressure = bearable_pressure(density, viscosity);
  if (!boundaries_.recognise_walls(walls, layout)) {
    refuse_if_any(beyond_limits(most_pressure, walls));  // before any ions are lost
    boundaries_.take_walls(walls, layout);
    layout_changed();
  }
  const bool news = !limits_checked_ || most_pressure != most_pressure_;
  check_limits(most_pressure);
  if (!news || count_species() == 0 || !warnings_.is_open(doubt::patterns)) return;
  if (const std::string found = mixture_.limits(ranks(), {}).patterns(density * viscosity); !found.empty())
    warnings_.once(doubt::patterns, ranks(), found);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::watch_advection() {
  constexpr std::uint64_t interval = 128;
  if (!advection_checked_ || steps_ % interval == 0 || std::has_single_bit(steps_)) check_advection();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::check_advection() {
  advection_checked_ = true;
  if (!velocity_ || !warnings_.is_open(doubt::numerical_diffusion)) return;
  const std::string found =
      smearing(backend_, parts_, velocity_.view(), boundaries_.standing(), mixture_.list());
  if (!found.empty()) warnings_.once(doubt::numerical_diffusion, ranks(), found);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::solve() {
  if (!electric_.is_solved()) ghosts_filled_ = false;
  electric_.solve(mixture_.list(), ghosts_);
}

template <native_real Real, backend Backend>
field_view<Real, 3> solution<Real, Backend>::velocity_to_write() {
  if (!velocity_)
    velocity_ = ranks().agreed([&] { return planar_array<Real, 3, Backend>(backend_, parts_.part()); });
  ghosts_filled_ = false;
  return velocity_.view();
}

template <native_real Real, backend Backend>
Real* solution<Real, Backend>::point_charges_to_write() {
  expect_charges();
  electric_.charges_changed();
  return electric_.point_charges();
}

template <native_real Real, backend Backend>
driving_fields<Real> solution<Real, Backend>::now() const {
  return {{options_.scheme, convert<Real>(options_.external_field)},
          electric_.potential(),
          velocity_.view(),
          steps_};
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::expect_charges() {
  if (models_.poisson->solves)
    require_given<Real>("permittivity", options_.permittivity, "for Poisson's equation; set the option");
  electric_.switch_on();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::expect_medium(std::string_view what) {
  if (!models_.poisson->in_media) fail("this Poisson policy cannot take ", what, "; use iterative_poisson");
  expect_charges();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::expect_condition(const rule& given) {
  if (given.of) static_cast<void>(mixture_.list()[*given.of]);
  if (given.is_charge()) expect_charges();
  if (given.kind == condition_kind::electrode) expect_medium("an electrode");
}

/// A fixed density holds from the moment that it is given.
template <native_real Real, backend Backend>
boundary solution<Real, Backend>::start_condition(boundary handle) {
  if (const auto& given = boundaries_[handle]; given.role.kind == condition_kind::fixed_density)
    given.cells.for_each(
        write_density<Real>{numbers_, mixture_.list()[*given.role.of].values(), given.values.view()});
  layout_changed(boundaries_[handle].cells.where().window);
  return handle;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::layout_changed(std::optional<box> window) {
  if (window) unsettled_.push_back(*window);
  all_unsettled_ = all_unsettled_ || !window;
  laid_out_ = limits_checked_ = advection_checked_ = ghosts_filled_ = false;
  electric_.charges_changed();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::settle_species() {
  if (all_unsettled_ || capture_id(backend_) != 0) settle();
  faults_.throw_any_fault();
  for (const box& window : unsettled_) mixture_.lay_out_window(boundaries_, window);
  unsettled_.clear();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::refresh() {
  settle();
  faults_.throw_any_fault();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::update() {
  solve();
  if (ghosts_filled_ || !parts_.is_split()) return;
  std::vector<Real*> planes{electric_.potential().data(), velocity_.plane(0), velocity_.plane(1),
                            velocity_.plane(2)};
  for (const auto& each : mixture_.list()) planes.push_back(each.density.plane());
  ghosts_.fill(planes);
  ghosts_filled_ = true;
}

template <native_real Real, backend Backend>
std::string solution<Real, Backend>::beyond_limits(std::optional<double> most_pressure,
                                                   const owner_map& walls) const {
  std::string found;
  if (count_species() == 0) return found;
  for (const auto& each : mixture_.list()) {
    if (found.empty())
      found = models_.transport->field_beyond_limit(now().law, label_of(each.options), mixture_.mover(each));
  }
  if (found.empty() && electric_.solves())
    found = mixture_.limits(ranks(), walls).screening(models_.transport->limits, electric_.field());
  if (found.empty() && most_pressure) found = mixture_.limits(ranks(), walls).osmosis(*most_pressure);
  return found;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::check_limits(std::optional<double> most_pressure) {
  settle();
  if (const boundary dry = electric_.stranded_charge(); dry != boundary{}) {
    fail("boundary ", dry.id, " has a total charge of ", boundaries_[dry].role.total,
         " and no wetted face to put it on; its shape covers no cell, or lies inside other solids or walls");
  }
  if (!limits_checked_ || most_pressure != most_pressure_) refuse_if_any(beyond_limits(most_pressure));
  most_pressure_ = most_pressure;
  limits_checked_ = true;
}

template <native_real Real, backend Backend>
ion_fields<Real> solution<Real, Backend>::fields(needs needed, std::optional<species> of) {
  settle();
  if (needed == needs::charge) electric_.sum_charges(mixture_.list());
  if (needed == needs::potential) update();
  ion_fields<Real> found{numbers_,
                         electric_.field(),
                         electric_.charge(),
                         electric_.potential(),
                         electric_.varying_permittivity(),
                         velocity_.view(),
                         boundaries_.standing()};
  if (of) {
    found.values = mixture_.list()[*of].values();
    found.species = mixture_.view(mixture_.list()[*of], now());
  }
  return found;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::require_readable_alone(std::string_view name, needs needed) const {
  const bool unsolved = needed == needs::potential && !(electric_.is_solved() && ghosts_filled_);
  if (parts_.is_split() && (unsolved || (!laid_out_ && boundaries_.used()))) {
    fail<std::logic_error>("this rank cannot bring ", name,
                           " up to date by itself; call synchronize() on all ranks before get_local");
  }
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::before_writing(species_density_tag /*which*/) {
  electric_.charges_changed();
  limits_checked_ = false;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::before_writing(potential_tag /*which*/) {
  if (models_.poisson->solves)
    fail("the potential follows from the charges; to set it, use the policy no_poisson");
  electric_.allocate_potential();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::before_writing(permittivity_tag /*which*/) {
  expect_medium("a permittivity that varies");
  electric_.allocate_permittivity();
  electric_.medium_changed();
  limits_checked_ = false;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::before_writing(solvent_velocity_tag /*which*/) {
  advection_checked_ = false;
  static_cast<void>(velocity_to_write());
}

}  // namespace polylbm::detail
