#include <physics/cases.hpp>
#include <support/catch.hpp>

namespace test {
namespace {

void check_results(const results& found) {
  REQUIRE(!found.empty());
  for (const result& each : found) {
    INFO(each.what << ", " << each.model << ": expected " << each.expected << ", measured " << each.measured);
    CHECK(each.holds());
  }
}

TEST_CASE("physics/Taylor-Green vortex") { check_results(taylor_green(depth::brief)); }
TEST_CASE("physics/Poiseuille flow") { check_results(poiseuille(depth::brief)); }
TEST_CASE("physics/Couette flow") { check_results(couette(depth::brief)); }
TEST_CASE("physics/sphere array") { check_results(sphere_array(depth::brief)); }
TEST_CASE("physics/porous medium") { check_results(porous_medium(depth::brief)); }
TEST_CASE("physics/lid-driven cavity") { check_results(cavity(depth::brief)); }

TEST_CASE("physics/a smooth sphere") { check_results(smooth_sphere(depth::brief)); }
TEST_CASE("physics/Taylor-Couette flow") { check_results(taylor_couette(depth::brief)); }
TEST_CASE("physics/a slip channel") { check_results(slip_channel(depth::brief)); }
TEST_CASE("physics/a duct between two pressures") { check_results(pressure_duct(depth::brief)); }
TEST_CASE("physics/sound leaves by an outflow") { check_results(leaving_sound(depth::brief)); }
TEST_CASE("statistics/beside openings and slip") { check_results(boundary_temperature(depth::brief)); }

TEST_CASE("physics/weak forces and long runs in float") { check_results(single_precision(depth::brief)); }
TEST_CASE("physics/start-up of shear") { check_results(shear_start_up(depth::brief)); }
TEST_CASE("physics/mobility of a dragged particle") { check_results(particle_mobility(depth::brief)); }
TEST_CASE("statistics/equipartition") { check_results(equipartition(depth::brief)); }
TEST_CASE("statistics/Green-Kubo") { check_results(green_kubo(depth::brief)); }
TEST_CASE("statistics/a thermal fluid under shear") { check_results(thermal_shear(depth::brief)); }
TEST_CASE("statistics/temperature of particles") { check_results(particle_temperature(depth::brief)); }

TEST_CASE("physics/a settling sphere") { check_results(settling_sphere(depth::brief)); }
TEST_CASE("physics/a sphere spins in shear") { check_results(spinning_sphere(depth::brief)); }
TEST_CASE("physics/Jeffery's orbit") { check_results(jeffery_orbit(depth::brief)); }
TEST_CASE("statistics/temperature of a body") { check_results(body_temperature(depth::brief)); }
TEST_CASE("statistics/diffusion of a body") { check_results(body_diffusion(depth::brief)); }
TEST_CASE("physics/a squirmer's speed") { check_results(squirmer_speed(depth::brief)); }
TEST_CASE("physics/lubrication") { check_results(lubrication_force(depth::brief)); }
TEST_CASE("physics/a suspension's viscosity") { check_results(suspension_viscosity(depth::brief)); }
TEST_CASE("physics/a dense suspension under shear") { check_results(dense_shear(depth::brief)); }

TEST_CASE("physics/a Gaussian of ions spreads and drifts") { check_results(drifting_gaussian(depth::brief)); }
TEST_CASE("physics/electro-osmosis in a slit") { check_results(electro_osmosis(depth::brief)); }
TEST_CASE("physics/Gouy-Chapman layer") { check_results(gouy_chapman(depth::brief)); }
TEST_CASE("physics/currents through pores") { check_results(pore_currents(depth::brief)); }
TEST_CASE("statistics/fluctuations of ions") { check_results(ion_fluctuations(depth::brief)); }

TEST_CASE("physics/a Gaussian is carried without spreading") { check_results(carried_gaussian(depth::brief)); }
TEST_CASE("physics/Taylor-Aris dispersion") { check_results(taylor_aris(depth::brief)); }
TEST_CASE("physics/waves of ions under shear") { check_results(sheared_waves(depth::brief)); }
TEST_CASE("physics/fitted and smooth pores") { check_results(fitted_pores(depth::brief)); }
TEST_CASE("statistics/ions in a flow and under shear") { check_results(carried_noise(depth::brief)); }
TEST_CASE("physics/electrophoresis of a free sphere") { check_results(electrophoresis(depth::brief)); }

}  // namespace
}  // namespace test
