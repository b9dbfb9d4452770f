#include <physics/cases.hpp>

#include <cstdio>
#include <exception>

int main() try {
  int failures = 0;
  std::printf("%-58s %-36s %10s %11s %10s\n", "case", "model", "expected", "measured", "tolerance");
  for (const auto run : {test::taylor_green,      test::poiseuille,           test::couette,
                         test::sphere_array,      test::porous_medium,        test::cavity,
                         test::steady_cylinder,   test::shedding_cylinder,    test::smooth_sphere,
                         test::taylor_couette,    test::slip_channel,         test::pressure_duct,
                         test::leaving_sound,     test::boundary_temperature, test::equipartition,
                         test::green_kubo,        test::single_precision,     test::shear_start_up,
                         test::thermal_shear,     test::particle_temperature, test::particle_mobility,
                         test::settling_sphere,   test::spinning_sphere,      test::jeffery_orbit,
                         test::body_temperature,  test::body_diffusion,       test::squirmer_speed,
                         test::lubrication_force, test::suspension_viscosity, test::dense_shear,
                         test::drifting_gaussian, test::electro_osmosis,      test::gouy_chapman,
                         test::pore_currents,     test::ion_fluctuations,     test::carried_gaussian,
                         test::taylor_aris,       test::sheared_waves,        test::fitted_pores,
                         test::carried_noise,     test::electrophoresis}) {
    for (const test::result& each : run(test::depth::full)) {
      std::printf("%-58s %-36s %10.5g %11.5g ", each.what.c_str(), each.model.c_str(), each.expected,
                  each.measured);
      each.or_above ? std::printf("%10s", "or above") : std::printf("%10.2g", each.tolerance);
      std::printf("  %s\n", each.holds() ? "ok" : "FAILED");
      failures += each.holds() ? 0 : 1;
    }
    std::fflush(stdout);
  }
  std::printf("%d failed\n", failures);
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
