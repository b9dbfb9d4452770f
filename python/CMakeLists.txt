# `pip install .` in the repository's root builds this.
cmake_minimum_required(VERSION 3.25)
project(polylbm_python LANGUAGES CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
set(package ${CMAKE_CURRENT_SOURCE_DIR}/polylbm)
set(parts ${CMAKE_COMMAND} -E env PYTHONPATH=${package}:$ENV{PYTHONPATH} ${Python_EXECUTABLE} -B -m _parts)
execute_process(COMMAND ${parts} eigen OUTPUT_VARIABLE eigen OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# The module holds no kernels, so it runs on any processor.
nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  src/fields.cpp src/files.cpp src/module.cpp src/points.cpp src/runs.cpp src/shapes.cpp src/solvers.cpp src/units.cpp)
set_target_properties(_core PROPERTIES UNITY_BUILD ON CXX_SCAN_FOR_MODULES OFF)
target_compile_features(_core PRIVATE cxx_std_20)
target_compile_options(_core PRIVATE -Wall -Wextra)
target_compile_definitions(_core PRIVATE EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=16)
target_include_directories(_core PRIVATE ${root}/include ${package}/_parts)
target_include_directories(_core SYSTEM PRIVATE ${eigen})
target_link_libraries(_core PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
nanobind_add_stub(_core_stub MODULE _core OUTPUT _core.pyi PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)

install(TARGETS _core LIBRARY DESTINATION polylbm)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION polylbm)
install(DIRECTORY ${root}/include DESTINATION polylbm/_parts)

file(GLOB_RECURSE ingredients CONFIGURE_DEPENDS ${root}/include/* ${package}/_parts/*)
foreach(solver fluid electrolyte)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/prebuilt_${solver})
  add_custom_command(OUTPUT ${folder}.stamp DEPENDS ${ingredients} COMMENT "Prebuilding the usual ${solver}s"
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
    COMMAND ${parts} ${solver} ${root}/include ${folder}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}.stamp)
  add_custom_target(prebuild_${solver} ALL DEPENDS ${folder}.stamp)
  install(DIRECTORY ${folder}/ DESTINATION polylbm/_parts/prebuilt FILES_MATCHING PATTERN *.so)
endforeach()
