#pragma once

// Lists the combinations of policies that the tests run on. The build gives each lattice a source file.

#include <support/electrolytes.hpp>
#include <support/fluids.hpp>

#include <polylbm/fft.hpp>
#include <polylbm/runtime.hpp>

#include <string>
#include <tuple>

namespace test {

template <class Policy>
auto only_choice() {
  return plbm::choice(plbm::policies<Policy>, plbm::name_of<Policy>());
}

template <class Stencil, class Precision, class Backend, class Storage, class Collisions>
bool enrol_collisions(Collisions collisions) {
  for (const std::string& name : plbm::names_of(collisions)) {
    const bool thermal = name.starts_with("thermal_");
    const variant added{.stencil = std::string(Stencil::name),
                        .precision = std::string(plbm::name_of<Precision>()),
                        .collision = thermal ? name.substr(name.find('_') + 1) : name,
                        .backend = std::string(Backend::name),
                        .storage = std::string(Storage::name),
                        .thermal = thermal,
                        .dimensions = plbm::dimensions<Stencil>,
                        .velocities = {Stencil::velocities.begin(), Stencil::velocities.end()},
                        .weights = Eigen::Map<const array>(Stencil::weights.data(), Stencil::weights.size()),
                        .maker = [=](const plbm::any_fluid::options& given, const plbm::communicator& among) {
                          return plbm::make_fluid(given, plbm::detail::on_own_device<Backend>(among), among,
                                                  only_choice<Stencil>(), only_choice<Precision>(),
                                                  plbm::choice(collisions, name), only_choice<Storage>());
                        }};
    enrolled().emplace(added.name(), added);
  }
  return true;
}

template <class Stencil, class Precision, class Storage>
auto tested_collisions() {
  constexpr bool moments = std::same_as<Storage, plbm::store_moments>;
  using noisy = plbm::thermal<std::conditional_t<moments, plbm::ghost_free<plbm::mrt>, plbm::mrt>>;
  if constexpr (!std::floating_point<Precision>) {
    return plbm::policies<noisy>;
  } else if constexpr (moments) {
    return plbm::policies<plbm::regularized, noisy>;
  } else {
    // Noise meets `mrt` on each lattice, and the other collisions in turn, each in both precisions.
    constexpr int turn = (plbm::directions<Stencil> / 9 + sizeof(Precision) / 4) % 3;
    using other = std::tuple_element_t<turn, std::tuple<plbm::bgk, plbm::trt, plbm::regularized>>;
    return plbm::policies<plbm::bgk, plbm::trt, plbm::mrt, plbm::regularized, noisy, plbm::thermal<other>>;
  }
}

template <class Backend, class Stencil, class Precision, class Storage = plbm::store_populations>
bool enrol_fluids() {
  return enrol_collisions<Stencil, Precision, Backend, Storage>(
      tested_collisions<Stencil, Precision, Storage>());
}

template <class Links, class Real, class Scheme, class Backend, class Solvers>
void enrol_solvers(Solvers solvers) {
  for (const std::string& name : plbm::names_of(solvers)) {
    ion_variant added{
        .links = std::string(Links::name),
        .precision = std::string(plbm::name_of<Real>()),
        .scheme = std::string(plbm::name_of<Scheme>()),
        .poisson = name,
        .backend = std::string(Backend::name),
        .steps = {},
        .maker = [=](const plbm::any_electrolyte::options& given, const plbm::communicator& among) {
          return plbm::make_electrolyte(given, plbm::detail::on_own_device<Backend>(among), among,
                                        only_choice<Links>(), only_choice<Real>(), only_choice<Scheme>(),
                                        plbm::choice(solvers, name));
        }};
    for (int k = 0; k < plbm::links<Links>; ++k) added.steps.push_back(plbm::link_of<Links>(k));
    enrolled_electrolytes().emplace(added.name(), added);
  }
}

/// The solver is compiled apart from the links and the scheme, so it meets only the default ones.
template <class Real, class Backend, bool AllLinks>
bool enrol_electrolytes() {
  enrol_solvers<plbm::d3q27, Real, plbm::central, Backend>(
      plbm::policies<plbm::no_poisson, plbm::fft_poisson, plbm::iterative_poisson>);
  enrol_solvers<plbm::d3q19, Real, plbm::second_order<plbm::central>, Backend>(
      plbm::policies<plbm::fft_poisson>);
  if constexpr (AllLinks) {
    enrol_solvers<plbm::d3q19, Real, plbm::scharfetter_gummel, Backend>(
        plbm::policies<plbm::iterative_poisson>);
    enrol_solvers<plbm::d3q7, Real, plbm::central, Backend>(plbm::policies<plbm::iterative_poisson>);
  }
  return true;
}

}  // namespace test
