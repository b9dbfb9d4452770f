#include <grid/runs.hpp>
#include <support/charged_colloids.hpp>

namespace test {
namespace {

constexpr plbm::extents ion_cells{13, 11, 9};

double tolerance_of(const ion_variant& kind) { return kind.poisson == "iterative_poisson" ? 1e-9 : 1e-12; }

TEST_CASE("mpi/species, boundaries, reactions and charges agree with one rank") {
  const auto run = [](const ion_variant& kind) { return charged_mixture(kind, ion_cells); };
  for_each_electrolyte([&](const ion_variant& kind) {
    if ((kind.links == "d3q27" || kind.second_order()) && !kind.single())
      return check_splits(kind, ion_cells, run, tolerance_of(kind));
    check_same(run(kind.on(everyone())), run(kind), kind.single() ? 5 * kind.rounding() : tolerance_of(kind));
  });
}

TEST_CASE("mpi/charged bodies under shear agree with one rank") {
  const auto run = [](const ion_variant& kind) {
    return charged_colloids(kind).furnish().shear().advance(4).observed();
  };
  for_each_solver([&](const ion_variant& kind) {
    if (kind.single() && ion_variants({.poisson = "fft_poisson"}).at(0).precision != kind.precision) return;
    check_splits(kind, charged_colloids::cells, run, tolerance_of(kind));
  });
}

TEST_CASE("mpi/open ends and a smooth solid agree with one rank") {
  const auto run = [](const ion_variant& kind) { return salt_channel(kind).furnish().advance(4).observed(); };
  for_each_electrolyte({.poisson = "fft_poisson"},
                       [&](const ion_variant& kind) { check_splits(kind, ion_cells, run); });
}

std::vector<array> potential_of_random_charges(const ion_variant& kind, plbm::extents cells) {
  const auto ions = kind.make(
      {.cells = cells, .kT = 1, .permittivity = 50, .poisson = {.tolerance = kind.single() ? 1e-8 : 1e-13}});
  ions->add_species({.name = "ion", .valency = 1}, random_array(ions->volume(), 1, 1, 3));
  return {ions->get(plbm::potential), flat(ions->poisson_iterations())};
}

TEST_CASE("mpi/the FFT takes boxes that are long along any axis, or flat") {
  for_each_electrolyte({.poisson = "fft_poisson"}, [](const ion_variant& kind) {
    for (const plbm::extents cells :
         {plbm::extents{37, 4, 6}, {5, 24, 1}, {1, 9, 3}, {16, 1, 1}, {4, 4, 4}, {33, 34, 35}}) {
      INFO(cells);
      check_same(potential_of_random_charges(kind.on(everyone()), cells),
                 potential_of_random_charges(kind, cells), kind.single() ? 5 * kind.rounding() : 1e-12);
    }
  });
}

TEST_CASE("mpi/multigrid takes as many iterations when its coarse levels are split too") {
  const ion_variant kind = ion_kind("iterative_poisson");
  constexpr plbm::extents cells{37, 35, 31};
  check_same(potential_of_random_charges(kind.on(everyone()), cells), potential_of_random_charges(kind, cells),
             kind.single() ? 5 * kind.rounding() : 1e-9);
}

TEST_CASE("mpi/neither solver holds the box on one rank") {
  for (const char* const poisson : {"fft_poisson", "iterative_poisson"}) {
    const auto bytes_for = [&](int length) {
      const auto ions =
          ion_kind(poisson).on(everyone()).make({.cells = {16, 16, length}, .kT = 1, .permittivity = 1});
      ions->add_species({.name = "ion", .valency = 1});
      return static_cast<double>(ions->bytes());
    };
    const double added = (bytes_for(1024) - bytes_for(512)) / (16 * 16 * 512);
    INFO(poisson);
    CHECK(added * everyone().size() < 200);  // bytes a cell, of all ranks
  }
}

TEST_CASE("mpi/a no-flux sphere across the split makes no ions") {
  const ion_variant kind = ion_kind("no_poisson");
  for_each_split(ion_cells, [&](const plbm::communicator& ranks) {
    const auto ions = kind.on(ranks).make(awkward_ions(kind, ion_cells));
    const plbm::species ion = ions->add_species({.name = "ion", .diffusion = 0.1, .valency = 1},
                                                random_array(ions->volume(), 1, 0.5, 2));
    ions->fill(plbm::solvent_velocity, Eigen::Vector3d{0.03, -0.02, 0.05});
    ions->add_boundary(plbm::sphere{{6.3, 5.2, 4.1}, 3.1}, plbm::no_flux{});
    ions->add_boundary(plbm::sphere{{0, 0, 0}, 2.2}, plbm::no_flux{});
    const double before = ions->amount(ion);
    ions->step(20);
    CHECK(distance(ions->amount(ion), before) <= kind.rounding());
  });
}

TEST_CASE("mpi/a density that is set after a read is not stale across an edge") {
  check_splits(ion_kind("no_poisson"), ion_cells, [](const ion_variant& kind) {
    const auto ions = kind.make(awkward_ions(kind, ion_cells));
    const plbm::species ion = ions->add_species({.name = "ion", .diffusion = 0.1, .valency = 1, .density = 1});
    std::vector<array> found{ions->get(plbm::flux_of(ion))};
    const auto change = [&](ion_writable which, int components, double centre, double spread) {
      ions->set(which, random_array(components * ions->volume(), centre, spread, found.size()));
      found.push_back(ions->get(plbm::flux_of(ion)));
    };
    change(plbm::density_of(ion), 1, 1, 0.5);
    change(plbm::potential, 1, 0, 0.01);
    change(plbm::solvent_velocity, 3, 0, 0.1);
    return found;
  });
}

TEST_CASE("mpi/a rank reads its own ions, and their potential once all have solved for it") {
  const ion_variant kind = ion_kind("fft_poisson").on(everyone());
  const auto ions = kind.make(awkward_ions(kind, ion_cells));
  const plbm::species ion = ions->add_species({.name = "ion", .diffusion = 0.1, .valency = 1},
                                              random_array(ions->volume(), 1, 0.5, 2));
  ions->step(1);
  array own_density;
  array own_field;
  if (is_last_rank()) {
    own_density = ions->get_local(plbm::density_of(ion));
    CHECK(distance(ions->get_local(plbm::charge_density), own_density) <= kind.rounding());
    check_refused<std::logic_error>([&] { (void)ions->get_local(plbm::electric_field); }, {"synchronize()"});
  }
  ions->synchronize();
  if (is_last_rank()) own_field = ions->get_local(plbm::electric_field);

  plbm::box last = ions->local_bounds();
  MPI_Bcast(&last, sizeof last, MPI_BYTE, everyone().size() - 1, all_ranks());
  const std::vector<array> shared{ions->get(plbm::density_of(ion), last),
                                  ions->get(plbm::electric_field, last)};
  if (is_last_rank()) check_same({own_density, own_field}, shared, 0);
}

}  // namespace
}  // namespace test
