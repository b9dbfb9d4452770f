polylbm_add_test_program(io_tests
  average_test.cpp bodies_test.cpp checkpoint_test.cpp picture_test.cpp refusal_test.cpp safety_test.cpp
  simulate_test.cpp together_test.cpp units_test.cpp vtk_test.cpp)
target_link_libraries(io_tests PRIVATE Catch2::Catch2WithMain)
target_compile_definitions(io_tests PRIVATE POLYLBM_SAMPLE_CHECKPOINTS="${CMAKE_CURRENT_SOURCE_DIR}/samples")
polylbm_test_code(io_tests)
set_target_properties(io_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
catch_discover_tests(io_tests PROPERTIES LABELS io)

# What other programs make of the files does not depend on the backend.
if(NOT POLYLBM_GPU)
  polylbm_add_test_program(io_scenes scenes.cpp)
  polylbm_test_code(io_scenes)
  set(POLYLBM_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with VTK and h5py")
  foreach(name readers signals)
    add_test(NAME io/python/${name} COMMAND ${POLYLBM_PYTHON} -B -m unittest ${name}_test
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(io/python/${name} PROPERTIES LABELS io TIMEOUT 600
      ENVIRONMENT "IO_SCENES=$<TARGET_FILE:io_scenes>;MPIRUN=${MPIEXEC_EXECUTABLE};${mpi_environment};OMP_NUM_THREADS=1")
  endforeach()
endif()
