find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

set(precision_names float double float16_float float_double)
set(type_of_float float)
set(type_of_double double)
set(type_of_float16_float "polylbm::mixed<polylbm::float16, float>")
set(type_of_float_double "polylbm::mixed<float, double>")

# Gives one precision of a header's template a source file, so that the precisions compile side by side.
function(instantiate target precision header declaration)
  cmake_path(GET header STEM stem)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${stem}_${precision}.cpp)
  string(REPLACE "<P>" "<${type_of_${precision}}>" declaration "${declaration}")
  file(CONFIGURE OUTPUT ${source} CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${header}\"\ntemplate ${declaration};\n")
  polylbm_backend_sources(${target} ${source})
endfunction()

add_executable(bench EXCLUDE_FROM_ALL main.cpp)
polylbm_backend_sources(bench rows.cpp)
foreach(name IN LISTS precision_names)
  instantiate(bench ${name} solvers_in.hpp "struct bench::solvers_in<P>")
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
