cmake_minimum_required(VERSION 3.25)
project(polylbm VERSION 1.1.0 DESCRIPTION "Lattice-Boltzmann fluids and electrokinetics on CPU and GPU" LANGUAGES CXX)

option(POLYLBM_BUILD_PROGRAMS "Build the tests, benchmarks and examples" OFF)
option(POLYLBM_GPU "Build those programs for the GPU" OFF)
option(POLYLBM_INSTALL "Install the headers and the package" ${PROJECT_IS_TOP_LEVEL})

if(POLYLBM_BUILD_PROGRAMS)
  include(cmake/programs.cmake)
endif()

include(GNUInstallDirs)
find_package(Eigen3 REQUIRED NO_MODULE)  # a version here would rule out either 3.4 or 5; the headers check it
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 CONFIG QUIET)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
include(cmake/polylbm-fft.cmake)
pkg_check_modules(polylbm_hdf5 QUIET IMPORTED_TARGET GLOBAL hdf5>=1.10.7)  # FindHDF5 would need a C compiler
find_package(PNG 1.6 QUIET)

add_library(polylbm INTERFACE)
target_include_directories(polylbm INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(polylbm INTERFACE cxx_std_20)
# The standard is a flag for nvcc, since CMake 3.25.1 does not know cuda_std_20.
set(cuda_standard "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:CUDA_STANDARD>>>:-std=c++20>")
target_compile_options(polylbm INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_standard};--expt-relaxed-constexpr;-Xcompiler=-fopenmp>")
target_link_libraries(polylbm INTERFACE Eigen3::Eigen OpenMP::OpenMP_CXX)

# Opt-in: the flags that the CPU figures are measured with. The program then runs only on processors like this one.
set(native_flags -O3 -march=native -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND native_flags -mprefer-vector-width=512)
endif()
list(JOIN native_flags "," native_flags_for_nvcc)
add_library(polylbm_native INTERFACE)
target_compile_options(polylbm_native INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${native_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${native_flags_for_nvcc}>")
# Eigen aligns its memory to the vector width, except under nvcc; all files of a program must agree on it.
target_compile_definitions(polylbm_native INTERFACE EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=16)
target_link_libraries(polylbm_native INTERFACE polylbm)

add_library(polylbm_dispatch INTERFACE)
target_link_libraries(polylbm_dispatch INTERFACE polylbm $<TARGET_NAME_IF_EXISTS:Boost::headers>)

add_library(polylbm_fft INTERFACE)
target_link_libraries(polylbm_fft INTERFACE polylbm polylbm::fft_libraries)

add_library(polylbm_mpi INTERFACE)
target_link_libraries(polylbm_mpi INTERFACE polylbm MPI::MPI_CXX)

add_library(polylbm_checkpoint INTERFACE)
target_link_libraries(polylbm_checkpoint INTERFACE polylbm PkgConfig::polylbm_hdf5)

add_library(polylbm_png INTERFACE)
target_link_libraries(polylbm_png INTERFACE polylbm PNG::PNG)

add_library(polylbm::polylbm ALIAS polylbm)
set(targets polylbm)
foreach(component native dispatch fft mpi checkpoint png)
  add_library(polylbm::${component} ALIAS polylbm_${component})
  set_target_properties(polylbm_${component} PROPERTIES EXPORT_NAME ${component})
  list(APPEND targets polylbm_${component})
endforeach()

include(cmake/polylbm-prebuilt.cmake)

if(POLYLBM_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/polylbm)
  write_basic_package_version_file(polylbm-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  install(TARGETS ${targets} EXPORT polylbm-targets)
  install(DIRECTORY include/polylbm TYPE INCLUDE)
  install(EXPORT polylbm-targets NAMESPACE polylbm:: DESTINATION ${package_dir})
  install(FILES cmake/polylbm-config.cmake cmake/polylbm-fft.cmake cmake/polylbm-prebuilt.cmake
    ${PROJECT_BINARY_DIR}/polylbm-config-version.cmake DESTINATION ${package_dir})
  install(FILES LICENSE TYPE DOC)
endif()

if(POLYLBM_BUILD_PROGRAMS)
  enable_testing()
  polylbm_precompile_cores()
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
  if(POLYLBM_CHECK_ONLY)
    include(cmake/checks.cmake)
  endif()
endif()
