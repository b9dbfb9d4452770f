option(POLYLBM_QUICK_TESTS "Build two pairs of stencil and precision, and leave out the long tests" OFF)

find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)
include(Catch)

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE .)
target_compile_definitions(test_settings INTERFACE
  POLYLBM_TEST_BACKEND="$<IF:$<BOOL:${POLYLBM_GPU}>,gpu,cpu>"
  POLYLBM_SHIPPED_REFERENCES="${CMAKE_CURRENT_SOURCE_DIR}/reference")
target_link_libraries(test_settings INTERFACE
  polylbm::checkpoint polylbm::dispatch polylbm::fft polylbm::png nlohmann_json::nlohmann_json)

# Each whole solver is compiled once, and the tests reach it through support/any_fluid.hpp or any_electrolyte.hpp.
function(add_solvers backend extension)
  set(pairs d2q9,float d2q9,double d3q19,float d3q19,double d3q27,float d3q27,double)
  set(precisions float double)
  set(all_links true)
  if(POLYLBM_QUICK_TESTS)
    set(pairs d2q9,double d3q19,float)
    set(precisions float)
    set(all_links false)
  endif()
  list(APPEND pairs "d3q19,polylbm::mixed<polylbm::float16,float>" "d3q19,polylbm::mixed<float,double>")
  add_library(solvers_${backend} OBJECT)
  target_link_libraries(solvers_${backend} PRIVATE test_settings)
  foreach(precision IN LISTS precisions)
    set(name ions_${precision}_${backend})
    file(CONFIGURE OUTPUT ${name}.${extension} CONTENT [[
#include <support/electrolyte_adapter.hpp>
const bool ${name} = test::enrol_electrolytes<${precision}, polylbm::${backend}, ${all_links}>();  // NOLINT(cert-err58-cpp)
]])
    target_sources(solvers_${backend} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension})
  endforeach()
  foreach(pair IN LISTS pairs)
    string(REGEX REPLACE "(polylbm::|[,<>])+" _ name "${pair},${backend}")
    file(CONFIGURE OUTPUT ${name}.${extension} CONTENT [[
#include <support/fluid_adapter.hpp>
const bool ${name} = test::enrol_fluids<polylbm::${pair}, polylbm::${backend}>();  // NOLINT(cert-err58-cpp)
]])
    target_sources(solvers_${backend} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension})
  endforeach()
endfunction()

add_solvers(cpu cpp)
set(solvers solvers_cpu)
if(NOT POLYLBM_QUICK_TESTS)
  # Only the solvers need the flags, but all files must agree on Eigen's alignment.
  target_link_libraries(solvers_cpu PRIVATE polylbm::native)
  target_compile_definitions(test_settings INTERFACE $<TARGET_PROPERTY:polylbm::native,INTERFACE_COMPILE_DEFINITIONS>)
endif()
if(POLYLBM_GPU)
  add_solvers(gpu cu)
  list(APPEND solvers solvers_gpu)
endif()

add_library(physics_cases OBJECT
  physics/flows.cpp physics/fluctuations.cpp physics/ions.cpp physics/particles.cpp physics/shear.cpp)
target_link_libraries(physics_cases PRIVATE test_settings)
add_executable(validate physics/validate.cpp)
target_link_libraries(validate PRIVATE test_settings physics_cases ${solvers})

# Tests that name their backend as a type.
add_library(backend_tests OBJECT)
polylbm_backend_sources(backend_tests kernel/ions_test.cpp ek/own_policies_test.cpp field/field_test.cpp
  kernel/halo_test.cpp kernel/fluid_test.cpp lb/own_policies_test.cpp coupling/arrays_test.cpp)
target_link_libraries(backend_tests PRIVATE test_settings Catch2::Catch2)
target_compile_options(backend_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
if(POLYLBM_GPU)
  target_sources(backend_tests PRIVATE backend/gpu_test.cu backend/graph_test.cu)
  add_custom_target(cuda_sources)
  add_dependencies(cuda_sources solvers_gpu backend_tests)
endif()

add_library(plain_tests OBJECT
  backend/thread_layout_test.cpp
  core/float16_test.cpp
  core/philox_test.cpp
  core/values_test.cpp
  runtime/dispatch_test.cpp
  ek/boundaries_test.cpp
  coupling/solvent_test.cpp
  ek/electrostatics_test.cpp
  ek/limits_test.cpp
  ek/reference_test.cpp
  ek/transport_test.cpp
  geometry/shapes_test.cpp
  lb/bad_input_test.cpp
  lb/forces_test.cpp
  lb/laws_test.cpp
  lb/mixed_test.cpp
  lb/quantities_test.cpp
  lb/reference_test.cpp
  lb/shear_test.cpp
  lb/thermal_test.cpp
  lb/walls_test.cpp
  grid/domain_test.cpp
  coupling/particles_test.cpp
  physics/physics_test.cpp
  stencil/stencil_test.cpp)
target_link_libraries(plain_tests PRIVATE test_settings Catch2::Catch2)
# These do little arithmetic themselves, and share most of what they parse.
target_compile_options(plain_tests PRIVATE -O1)
target_compile_options(physics_cases PRIVATE -O1)
set_target_properties(physics_cases PROPERTIES UNITY_BUILD ON)
set_target_properties(plain_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)

add_executable(tests)
target_link_libraries(tests PRIVATE test_settings plain_tests backend_tests physics_cases ${solvers} Catch2::Catch2WithMain)
catch_discover_tests(tests)
# Catch2 2 discovers no tests, and says nothing, if the program crashes as it starts.
add_test(NAME tests/start COMMAND tests "core/*")

# `--target headers` compiles each header alone.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/*.hpp)
add_library(headers OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(headers PRIVATE test_settings polylbm::mpi)
set_target_properties(headers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
foreach(header IN LISTS headers)
  if(NOT header MATCHES gpu)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
  elseif(POLYLBM_GPU)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}.cu)
  else()
    continue()
  endif()
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
  target_sources(headers PRIVATE ${source})
endforeach()

add_subdirectory(io)
add_subdirectory(grid)
if(NOT POLYLBM_QUICK_TESTS AND NOT POLYLBM_GPU)
  add_subdirectory(compile_fail)
  add_subdirectory(manual)
  add_subdirectory(package)
endif()
