# What the tests, benchmarks and examples share.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3)
  # These warn about their own AVX-512 headers.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
endif()

if(POLYLBM_GPU)
  # CUDAARCHS chooses other devices; newer ones run this one's PTX.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 90)
  endif()
  enable_language(CUDA)
endif()

# Adds sources that choose their backend by the compiler that reads them, so nvcc gets them in a GPU build.
function(polylbm_backend_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(POLYLBM_GPU)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()

# Keeps Open MPI on shared memory and the loopback interface, whatever the machine's cores and user.
set(mpirun_flags --allow-run-as-root --oversubscribe --bind-to none
  --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo)

# Open MPI leaks what it allocates at its start, so a sanitizer looks for no leaks here.
function(polylbm_mpi_test name ranks target)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${mpirun_flags} -n ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS mpi PROCESSORS ${ranks} TIMEOUT 900
    ENVIRONMENT "OMP_NUM_THREADS=1;ASAN_OPTIONS=detect_leaks=0")
endfunction()
