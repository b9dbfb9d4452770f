# `./run test` installs the package into build/python. The tests keep what they compile in a cache of their own.
function(add_python_test name)
  add_test(NAME python/${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${PROJECT_SOURCE_DIR}/build/python/bin/python -B -m pytest -p no:cacheprovider ${ARGN})
  set(variables POLYLBM_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache POLYLBM_TEST_BACKEND=${main_backend}
    MPIRUN=${MPIEXEC_EXECUTABLE} ${mpi_environment})
  if(NOT POLYLBM_GPU)
    list(APPEND variables IO_SCENES=$<TARGET_FILE:io_scenes>)
  endif()
  set_tests_properties(python/${name} PROPERTIES LABELS python COST 100 TIMEOUT 1800 ENVIRONMENT "${variables}")
endfunction()

add_python_test(package --ignore tests/python/test_examples.py)
if(NOT POLYLBM_GPU)
  add_python_test(examples tests/python/test_examples.py)
endif()
