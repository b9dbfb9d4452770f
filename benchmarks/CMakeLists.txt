find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

set(precision_names float double float16_float float_double)
set(type_of_float float)
set(type_of_double double)
set(type_of_float16_float "polylbm::mixed<polylbm::float16, float>")
set(type_of_float_double "polylbm::mixed<float, double>")

# Adds the library NAME_PRECISION, with explicit instantiations of a header's templates, so that the precisions
# compile side by side. They are one source, which the linter need read only once.
function(instantiate name precision header)
  list(JOIN ARGN ";\ntemplate " declarations)
  string(REPLACE "<P>" "<${type_of_${precision}}>" declarations "${declarations}")
  set(target ${name}_${precision})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${header}\"\ntemplate ${declarations};\n")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL)
  polylbm_backend_sources(${target} ${source})
  polylbm_use_header(library_header ${target})
  target_link_libraries(${target} PUBLIC polylbm_core_flags polylbm::dispatch polylbm::fft polylbm::png)
  if(NOT precision STREQUAL float OR name MATCHES ^moment)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

add_executable(bench EXCLUDE_FROM_ALL main.cpp)
polylbm_backend_sources(bench rows.cpp)
foreach(name IN LISTS precision_names)
  instantiate(solvers_in ${name} solvers_in.hpp "struct bench::solvers_in<P>")
  target_link_libraries(bench PRIVATE solvers_in_${name})
endforeach()
polylbm_use_header(library_header bench)
target_link_libraries(bench PRIVATE
  ${main_cores} polylbm::dispatch polylbm::fft CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(bench PRIVATE POLYLBM_PEER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/peer.py"
  POLYLBM_PEER_PYTHON="${PROJECT_SOURCE_DIR}/build/peer/bin/python")

add_executable(weak_scaling EXCLUDE_FROM_ALL)
polylbm_backend_sources(weak_scaling weak_scaling.cpp)
target_link_libraries(weak_scaling PRIVATE ${main_cores} polylbm::mpi)
polylbm_use_header(library_header weak_scaling)
add_dependencies(bench weak_scaling)
list(JOIN mpi_environment " " variables)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS
  "POLYLBM_MPIRUN=\"${variables} ${MPIEXEC_EXECUTABLE}\";POLYLBM_WEAK_SCALING=\"$<TARGET_FILE:weak_scaling>\"")

add_executable(write_speed EXCLUDE_FROM_ALL)
polylbm_backend_sources(write_speed write_speed.cpp)
target_link_libraries(write_speed PRIVATE ${main_cores} polylbm::checkpoint)
polylbm_use_header(library_header write_speed)

add_subdirectory(precisions)
