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

option(POLYLBM_QUICK_TESTS "Build a few pairs of stencil and precision, and leave out the long tests" OFF)
option(POLYLBM_CHECK_ONLY "Join the sources in a few files, for the linter or for nvcc's errors" OFF)

# The programs share their cores, so each is compiled once in the whole build. Cores in one file share their host
# code too, which is less work in all. A machine with a GPU has processors enough for a file each.
if(POLYLBM_QUICK_TESTS)
  set(POLYLBM_PREBUILT_FLUIDS d3q19,float+d3q19,float16_float d2q9,double+d2q9,double,moments)
  set(POLYLBM_PREBUILT_ELECTROLYTES float)
else()
  set(POLYLBM_PREBUILT_FLUIDS
    d3q19,float+d3q19,double d2q9,float+d3q27,float+d3q19,float16_float d2q9,double+d3q27,double+d3q19,float_double
    d3q19,float,moments+d3q19,float16_float,moments+d2q9,double,moments+d3q27,double,moments)
  set(POLYLBM_PREBUILT_ELECTROLYTES float+double)
  if(POLYLBM_GPU)
    string(REPLACE "+" ";" POLYLBM_PREBUILT_FLUIDS "${POLYLBM_PREBUILT_FLUIDS}")
    string(REPLACE "+" ";" POLYLBM_PREBUILT_ELECTROLYTES "${POLYLBM_PREBUILT_ELECTROLYTES}")
  endif()
endif()

# The backend that the examples and benchmarks run on.
set(main_backend cpu)
if(POLYLBM_GPU)
  set(main_backend gpu)
endif()

# Adds a target whose precompiled header others can use. They must have the same flags.
function(polylbm_add_header name)
  get_property(prebuilt GLOBAL PROPERTY polylbm_prebuilt_header)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${name} PRIVATE polylbm_core_flags)
  target_precompile_headers(${name} PRIVATE ${prebuilt} ${ARGN})
endfunction()

function(polylbm_use_header name)
  foreach(target IN LISTS ARGN)
    target_link_libraries(${target} PRIVATE polylbm_core_flags)
    if(polylbm_precompiles)
      target_precompile_headers(${target} REUSE_FROM ${name})
    endif()
  endforeach()
endfunction()

function(polylbm_precompile_cores)
  polylbm_add_header(library_header <polylbm/lb/saving.hpp> <polylbm/ek/saving.hpp>)
  get_target_property(cores polylbm_cores INTERFACE_LINK_LIBRARIES)
  set(main_cores ${cores})
  list(FILTER main_cores INCLUDE REGEX _${main_backend}$)
  set(main_cores ${main_cores} PARENT_SCOPE)
  list(FILTER cores INCLUDE REGEX _cpu$)
  polylbm_use_header(library_header ${cores})
endfunction()

# Adds sources that choose their backend by the compiler that reads them, so nvcc gets them in a GPU build.
function(polylbm_backend_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(POLYLBM_GPU)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()

# Keeps Open MPI on shared memory and the loopback interface, whatever the machine's cores and user. Other launchers
# would refuse these as flags, and pass over them as variables.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)

# Open MPI leaks what it allocates at its start, so a sanitizer looks for no leaks here.
function(polylbm_mpi_test name ranks target)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS mpi PROCESSORS ${ranks} TIMEOUT 900
    ENVIRONMENT "${mpi_environment};OMP_NUM_THREADS=1;ASAN_OPTIONS=detect_leaks=0")
endfunction()
