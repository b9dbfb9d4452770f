#pragma once

#include <polylbm/ek/boundaries/solution_members.hpp>
#include <polylbm/ek/checks/solution_members.hpp>
#include <polylbm/ek/quantities/solution_members.hpp>
#include <polylbm/ek/solution.hpp>
#include <polylbm/ek/solvent_members.hpp>

// The members of an electrolyte's core that make it and step it.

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
                                  std::shared_ptr<std::size_t> bytes, Backend backend, const domain& parts)
    : bytes_(std::move(bytes)),
      backend_(counted_in(backend, bytes_.get())),
      parts_(parts.with_ghosts(policies.transport->reach)),
      options_(given),
      models_(policies),
      numbers_(ranks().agreed([&] { return grid(backend, parts_.part()); })),
      order_(sweep_order::for_halos(parts_.part())),
      ghosts_(backend_, parts_),
      mixture_(backend_, numbers_, *policies.transport, given.kT, given.seed),
      boundaries_(backend_, parts_),
      electric_(backend_, parts_, given.permittivity, given.external_field, *policies.poisson, given.poisson),
      time_(ranks().agreed([&] { return timeline(backend_, parts_.is_split()); })),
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
  if (time_.capturing()) {
    admit_capture(true);
  } else {
    check_limits({});
  }
  for (std::int64_t k = 0; k < count; ++k) {
    advance({});
    watch_advection();
  }
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::advance(const vec<Real*>& force) {
  start_update();
  friction_planes<Real> friction{{force[0], force[1], force[2]}, true};
  for (int a = 0; a < 3 && force[a] != nullptr; ++a) friction.planes[3 + a] = bodies_.withheld.plane(a);
  mixture_.advance(now(true), friction, rows_.own(), order_, [&] { ghosts_.finish(); });
  mirror_open_ends();
  if constexpr (replayable<Backend>) for_each_index(backend_, 1, tick_clock{time_.clock()});
  time_.count_step();
  ghosts_filled_ = false;
  rehearsed_ = true;
  electric_.charges_changed();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::admit_capture(bool is_as_before) {
  if (electric_.iterate()) {
    fail<std::logic_error>(
        "a CUDA graph cannot capture iterative_poisson, which waits for each iteration; use fft_poisson");
  }
  if (!is_as_before || !rehearsed_ || !limits_checked_) {
    fail<std::logic_error>(
        "a CUDA graph cannot capture the first step of an electrolyte after a change, which checks and "
        "allocates; take one step before the capture");
  }
  follow_graphs();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::follow_graphs() {
  if (!time_.was_captured()) return;
  mixture_.keep_parity(time_.odd(), static_cast<bool>(room()));
  electric_.charges_changed();
  ghosts_filled_ = false;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::synchronize() {
  ranks().require_same("the electrolyte's synchronize");
  if (parts_.is_split()) {
    settle();
    update();
  }
  wait(backend_);
  time_.throw_any_fault();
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
  follow_graphs();
  if (boundaries_.room()) settle();
  const species added = mixture_.add(given, room().data(), ranks());
  layout_changed();
  return added;
}

template <native_real Real, backend Backend>
species_options solution<Real, Backend>::options_of(species which) const {
  return mixture_.list()[which].options;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::add_reaction(const reaction& given, const std::optional<shape_ref>& where) {
  where ? ranks().require_same("add_reaction ", label_of_reaction(given), " in ", *where)
        : ranks().require_same("add_reaction ", label_of_reaction(given));
  if (!where) return mixture_.add(given, std::nullopt);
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
driving_fields<Real> solution<Real, Backend>::now(bool stepping) const {
  step_clock clock = time_.clock();
  if (!stepping) clock.fixed = steps();
  closed_faces faces = boundaries_.faces_between_ends();
  if (const sheared_box& shear = rows_.view()) faces.lengths[shear.plane.normal] = shear.height;
  return {{options_.scheme, convert<Real>(options_.external_field)},
          electric_.potential(),
          velocity_.view(),
          room(),
          rows_.view(),
          faces,
          clock};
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
void solution<Real, Backend>::refresh() {
  settle();
  time_.throw_any_fault();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::update() {
  start_update();
  ghosts_.finish();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::start_update() {
  solve();
  if (ghosts_filled_ || (!parts_.is_split() && !rows_.view())) return;
  std::vector<Real*> planes{electric_.potential().data(), velocity_.plane(0), velocity_.plane(1),
                            velocity_.plane(2), room().data()};
  for (const auto& each : mixture_.list()) planes.push_back(each.density.plane());
  if (rows_.view()) {
    if (rows_.planes() != std::ssize(planes))
      rows_ = {backend_, parts_, rows_.view(), static_cast<int>(planes.size())};
    rows_.fetch(planes);
  }
  ghosts_.start(planes);
  ghosts_filled_ = true;
}

}  // namespace polylbm::detail
