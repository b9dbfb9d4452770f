add_executable(release_1_0_0 release_1_0_0.cpp)
target_link_libraries(release_1_0_0 PRIVATE polylbm::mpi polylbm_cores)
polylbm_test_code(release_1_0_0)
add_test(NAME compatibility/release_1_0_0 COMMAND release_1_0_0)
