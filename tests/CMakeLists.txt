find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)
include(Catch)

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE .)
target_compile_definitions(test_settings INTERFACE
  POLYLBM_TEST_BACKEND="$<IF:$<BOOL:${POLYLBM_GPU}>,gpu,cpu>"
  POLYLBM_SHIPPED_REFERENCES="${CMAKE_CURRENT_SOURCE_DIR}/reference")
target_link_libraries(test_settings INTERFACE
  polylbm::checkpoint polylbm::dispatch polylbm::fft polylbm::mpi polylbm::png nlohmann_json::nlohmann_json Catch2::Catch2)

# The tests do little arithmetic themselves. Their level is a library so that it comes after the native flags.
add_library(test_level INTERFACE)
target_compile_options(test_level INTERFACE $<$<COMPILE_LANGUAGE:CXX>:$<IF:$<CONFIG:Sanitize>,-O0,-O1>>
  # At this level g++ sees loads past the end in vector code of Eigen's that never runs.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-array-bounds;-Wno-stringop-overread>")

# They share most of what they parse.
polylbm_add_header(test_header support/each_electrolyte.hpp support/each_variant.hpp <polylbm/checkpoint.hpp>)
target_link_libraries(test_header PRIVATE test_settings test_level)

function(polylbm_test_code)
  polylbm_use_header(test_header ${ARGN})
  foreach(target IN LISTS ARGN)
    target_link_libraries(${target} PRIVATE test_settings test_level)
  endforeach()
endfunction()

# Each combination of policies is compiled once, and the tests reach it as an `any_fluid` or `any_electrolyte`.
function(add_solvers backend extension)
  add_library(solvers_${backend} OBJECT)
  target_link_libraries(solvers_${backend} PRIVATE test_settings)
  polylbm_use_header(library_header solvers_${backend})
  set(all_links $<IF:$<BOOL:${POLYLBM_QUICK_TESTS}>,false,true>)
  foreach(group IN LISTS POLYLBM_PREBUILT_FLUIDS POLYLBM_PREBUILT_ELECTROLYTES)
    string(REPLACE "+" ";" calls ${group})
    list(TRANSFORM calls REPLACE "([a-z0-9]+)_([a-z]+)" "mixed<\\1,\\2>")
    list(TRANSFORM calls REPLACE ",moments$" ",store_moments")
    list(TRANSFORM calls REPLACE "^d.q.+" "test::enrol_fluids<${backend}, \\0>()")
    list(TRANSFORM calls REPLACE "^(float|double)$" "test::enrol_electrolytes<\\0, ${backend}, ${all_links}>()")
    list(JOIN calls " && " calls)
    string(MAKE_C_IDENTIFIER ${group}_on_${backend} name)
    file(GENERATE OUTPUT ${name}.${extension} CONTENT "#include <support/enrol.hpp>
using namespace polylbm;
const bool ${name} = ${calls};  // NOLINT(cert-err58-cpp)
")
    target_sources(solvers_${backend} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension})
  endforeach()
endfunction()

add_solvers(cpu cpp)
set(solvers solvers_cpu)
if(POLYLBM_GPU)
  add_solvers(gpu cu)
  list(APPEND solvers solvers_gpu)
endif()

# Of the copies of an inline function, the linker keeps the first. So the optimised objects must come before the
# tests' own, or the tests would run slow kernels that no user runs.
get_target_property(cores polylbm_cores INTERFACE_LINK_LIBRARIES)
set(solver_objects ${cores} ${solvers})
list(TRANSFORM solver_objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")

function(polylbm_add_test_program name)
  add_executable(${name} ${solver_objects} ${ARGN})
  target_link_libraries(${name} PRIVATE test_settings polylbm_core_flags)
endfunction()

add_library(physics_cases OBJECT
  physics/bodies.cpp physics/boundaries.cpp physics/electrophoresis.cpp physics/flows.cpp physics/fluctuations.cpp
  physics/ions.cpp physics/particles.cpp physics/shear.cpp physics/solutes.cpp)

polylbm_add_test_program(validate physics/validate.cpp)
target_link_libraries(validate PRIVATE physics_cases)

# Tests that name their backend as a type.
add_library(backend_tests OBJECT)
polylbm_backend_sources(backend_tests kernel/ions_test.cpp field/field_test.cpp kernel/halo_test.cpp
  kernel/fluid_test.cpp ek/own_policies_test.cpp lb/own_policies_test.cpp coupling/arrays_test.cpp
  geometry/links_test.cpp)
if(POLYLBM_GPU)
  target_sources(backend_tests PRIVATE backend/gpu_test.cu backend/graph_test.cu backend/ion_graph_test.cu)
endif()

add_library(plain_tests OBJECT
  backend/thread_layout_test.cpp
  core/float16_test.cpp
  core/pack_test.cpp
  core/philox_test.cpp
  core/values_test.cpp
  runtime/dispatch_test.cpp
  runtime/solvers_test.cpp
  ek/boundaries_test.cpp
  coupling/solvent_test.cpp
  coupling/bodies_test.cpp
  coupling/contacts_test.cpp
  coupling/charged_bodies_test.cpp
  coupling/open_ends_test.cpp
  coupling/sheared_ions_test.cpp
  coupling/uniform_dye_test.cpp
  ek/advection_test.cpp
  ek/electrostatics_test.cpp
  ek/fitted_test.cpp
  ek/limits_test.cpp
  ek/reference_test.cpp
  ek/transport_test.cpp
  geometry/chambers_test.cpp
  geometry/shapes_test.cpp
  lb/bad_input_test.cpp
  lb/flicker_test.cpp
  lb/forces_test.cpp
  lb/moving_walls_test.cpp
  coupling/warnings_test.cpp
  lb/laws_test.cpp
  lb/mixed_test.cpp
  lb/openings_test.cpp
  lb/quantities_test.cpp
  lb/reference_test.cpp
  lb/shear_test.cpp
  lb/surfaces_test.cpp
  lb/thermal_test.cpp
  lb/walls_test.cpp
  grid/domain_test.cpp
  coupling/particles_test.cpp
  physics/physics_test.cpp
  stencil/stencil_test.cpp
  storage/march_test.cpp
  storage/moments_test.cpp)
polylbm_test_code(physics_cases validate backend_tests plain_tests)
set_target_properties(physics_cases PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(NOT POLYLBM_GPU)
  set_target_properties(backend_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
endif()
set_target_properties(plain_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 22)

polylbm_add_test_program(tests)
target_link_libraries(tests PRIVATE plain_tests backend_tests physics_cases Catch2::Catch2WithMain)
catch_discover_tests(tests)
# Catch2 2 discovers no tests, and says nothing, if the program crashes as it starts.
add_test(NAME tests/start COMMAND tests "core/*")

include(headers.cmake)
add_subdirectory(io)
add_subdirectory(grid)
if(NOT POLYLBM_QUICK_TESTS)
  add_subdirectory(python)
endif()
if(NOT POLYLBM_QUICK_TESTS AND NOT POLYLBM_GPU)
  add_subdirectory(compatibility)
  add_subdirectory(compile_fail)
  add_subdirectory(manual)
  add_subdirectory(package)
endif()
