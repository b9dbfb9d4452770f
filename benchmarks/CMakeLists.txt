find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(bench EXCLUDE_FROM_ALL main.cpp)
polylbm_backend_sources(bench rows_float.cpp rows_double.cpp)
target_link_libraries(bench PRIVATE polylbm::native polylbm::fft CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(weak_scaling EXCLUDE_FROM_ALL)
polylbm_backend_sources(weak_scaling weak_scaling.cpp)
target_link_libraries(weak_scaling PRIVATE polylbm::native polylbm::mpi)
add_dependencies(bench weak_scaling)
list(JOIN mpirun_flags " " flags)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS
  "POLYLBM_MPIRUN=\"${MPIEXEC_EXECUTABLE} ${flags}\";POLYLBM_WEAK_SCALING=\"$<TARGET_FILE:weak_scaling>\"")

add_executable(write_speed EXCLUDE_FROM_ALL)
polylbm_backend_sources(write_speed write_speed.cpp)
target_link_libraries(write_speed PRIVATE polylbm::native polylbm::checkpoint)
