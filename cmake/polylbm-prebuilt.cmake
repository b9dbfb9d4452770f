# Defines polylbm::prebuilt, which compiles the solvers' cores once and precompiles the headers. It is built with
# the project that uses it, and only if something links it. It has the GPU's cores too if CUDA is enabled by now.

include_guard(GLOBAL)

set(POLYLBM_PREBUILT_FLUIDS d2q9,float d2q9,double d3q19,float d3q19,double d3q27,float d3q27,double
  CACHE STRING "Such as d3q19,float16_float or d2q9,double,moments. Those joined by + share a file.")
set(POLYLBM_PREBUILT_ELECTROLYTES float double CACHE STRING "Precisions, likewise")
option(POLYLBM_PREBUILT_NATIVE "Give polylbm::prebuilt, and all that links it, the flags of polylbm::native" ON)

# clang 14 and 15 crash when they precompile these headers.
set(polylbm_precompiles ON)
if(CMAKE_DISABLE_PRECOMPILE_HEADERS
   OR (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16))
  set(polylbm_precompiles OFF)
endif()

# Each of these lists explicit instantiations, which the header declares and a source file defines.

# Appends to `parts`; the further arguments are the tags that can only be read. nvcc is slow over these
# declarations even where nothing uses them, so on the GPU each file compiles the quantities that it reads.
function(polylbm_add_quantities backend view of writable)
  if(backend STREQUAL gpu)
    return()
  endif()
  foreach(tag IN LISTS writable ARGN)
    list(APPEND parts "struct reading<${backend}, ${view}<${of}, ${tag}>>")
    if(tag IN_LIST writable)
      list(APPEND parts "struct writing<${backend}, ${view}<${of}, ${tag}>>")
    endif()
  endforeach()
  set(parts "${parts}" PARENT_SCOPE)
endfunction()

function(polylbm_fluid_parts result backend stencil precision)
  string(REGEX REPLACE "^(.+)_(.+)$" "mixed<\\1, \\2>" type ${precision})
  set(storages ${ARGN} populations)
  list(GET storages 0 storage)
  set(core "flow<${stencil}, ${type}, ${backend}, store_${storage}>")
  set(parts "class ${core}" "struct point_coupling<${core}>" "class flow_solvent<${core}>"
    "class body_pass<${core}>")
  set(writable populations_tag density_tag velocity_tag momentum_density_tag
    force_tag<force_kind::lasting> force_tag<force_kind::queued> force_tag<force_kind::applied>)
  polylbm_add_quantities(${backend} quantity_view "${core}::view" "${writable}"
    scalar_pressure_tag raw_pressure_tag pressure_tag<> is_wall_tag)
  set(${result} "${parts}" PARENT_SCOPE)
endfunction()

function(polylbm_ions_parts result backend real)
  set(core "solution<${real}, ${backend}>")
  set(parts "class ${core}"
    "struct poisson_functions<${real}, ${backend}, iterative_poisson>"
    "struct link_functions<d3q27, ${real}, ${backend}>"
    "struct scheme_functions<d3q27, ${real}, central, ${backend}>"
    "void step_together(solvent&, ${core}&, std::int64_t)"
    "void step_together(solvent&, suspension_interface&, ${core}&, std::int64_t)"
    "void place_points(${core}&, const particle_vectors&, const particle_scalars&, const particle_options&)")
  set(writable species_density_tag potential_tag permittivity_tag solvent_velocity_tag)
  polylbm_add_quantities(${backend} ion_quantity_view ${real} "${writable}" charge_density_tag electric_field_tag is_solid_tag
    open_fraction_tag)
  set(${result} "${parts}" PARENT_SCOPE)
endfunction()

# Adds the library polylbm_core_NAME_BACKEND, and appends its declarations to `declarations`.
function(polylbm_add_core name backend parts)
  list(TRANSFORM parts PREPEND "template ")
  list(JOIN parts ";\n" definitions)
  string(REGEX REPLACE "(^|\n)template" "\\1extern template" declared "${definitions}")
  set(declarations "${declarations}${declared};\n" PARENT_SCOPE)

  set(target polylbm_core_${name}_${backend})
  set(source ${folder}/${name}_${backend}.${extension_for_${backend}})
  file(CONFIGURE OUTPUT ${source} CONTENT [[
#include <polylbm/ek/saving.hpp>
#include <polylbm/io/picture.hpp>
#include <polylbm/lb/saving.hpp>
#include <polylbm/polylbm.hpp>

namespace polylbm::detail {
${definitions};
}
]])
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${target} PUBLIC polylbm_core_flags)
  if(NOT name STREQUAL common)
    target_link_libraries(${target} PUBLIC polylbm_core_common_${backend})
  elseif(backend STREQUAL gpu)
    target_link_libraries(${target} PUBLIC polylbm_core_common_cpu)  # which has the host code
  endif()
  set_property(TARGET polylbm_cores APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${target})
endfunction()

function(polylbm_add_group kind backend group)
  string(REPLACE "+" ";" members ${group})
  foreach(member IN LISTS members)
    string(REPLACE "," ";" policies ${member})
    cmake_language(CALL polylbm_${kind}_parts parts ${backend} ${policies})
    list(APPEND all_parts ${parts})
  endforeach()
  string(MAKE_C_IDENTIFIER ${kind}_${group} name)
  polylbm_add_core(${name} ${backend} "${all_parts}")
  set(declarations "${declarations}" PARENT_SCOPE)
endfunction()

function(polylbm_add_prebuilt)
  set(host_parts
    "path write_image<void>(const path&, const std::vector<output_field>&, const vtk_options&)"
    "value_range draw_picture<void>(const observed&, const picture_options&, function_ref<void(const canvas&)>)"
    "outcome follow_plan<void>(stepper, const plan&)"
    "class series_writer<>"
    "class chambers<>"
    "chamber_doors find_doors<void>(const domain&, const chambers<>&, const std::vector<link>&, const std::vector<std::uint64_t>&)"
    "route plan_route<void>(const team&, extents, int, arrays, function_ref<claim(int, int)>)"
    "Eigen::MatrixXd plane_means<void>(const team&, const box&, const box&, int, axis, line_tallies)")

  # All files must agree on how Eigen aligns its memory, whichever of them have the native flags.
  add_library(polylbm_core_flags INTERFACE)
  target_link_libraries(polylbm_core_flags INTERFACE
    polylbm::polylbm $<$<BOOL:${POLYLBM_PREBUILT_NATIVE}>:polylbm::native>)
  target_compile_definitions(polylbm_core_flags INTERFACE
    $<TARGET_PROPERTY:polylbm::native,INTERFACE_COMPILE_DEFINITIONS>)
  add_library(polylbm_cores INTERFACE)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/polylbm_prebuilt)
  set(extension_for_cpu cpp)
  set(extension_for_gpu cu)
  set(backends cpu)
  if(CMAKE_CUDA_COMPILER_LOADED)
    list(APPEND backends gpu)
  endif()
  foreach(backend IN LISTS backends)
    set(declarations "")
    set(parts "class link_list<${backend}>" "class body_core<${backend}>")
    if(backend STREQUAL cpu)
      list(APPEND parts ${host_parts})
    endif()
    polylbm_add_core(common ${backend} "${parts}")
    set(common_for_${backend} "${declarations}")
    set(declarations "")
    foreach(group IN LISTS POLYLBM_PREBUILT_FLUIDS)
      polylbm_add_group(fluid ${backend} ${group})
    endforeach()
    foreach(group IN LISTS POLYLBM_PREBUILT_ELECTROLYTES)
      polylbm_add_group(ions ${backend} ${group})
    endforeach()
    set(for_${backend} "${declarations}")
  endforeach()

  set(header ${folder}/prebuilt.hpp)
  file(CONFIGURE OUTPUT ${header} CONTENT [[
#pragma once

#include <polylbm/io/picture.hpp>
#include <polylbm/polylbm.hpp>

namespace polylbm::detail {
${common_for_cpu}
#ifdef __CUDACC__
${common_for_gpu}${for_gpu}
#else
${for_cpu}
#endif
}
]])
  set_property(GLOBAL PROPERTY polylbm_prebuilt_header ${header})
  target_compile_options(polylbm_core_flags INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:--pre-include=${header}>")

  add_library(polylbm_prebuilt INTERFACE)
  add_library(polylbm::prebuilt ALIAS polylbm_prebuilt)
  target_link_libraries(polylbm_prebuilt INTERFACE polylbm_cores)
  if(polylbm_precompiles)
    target_precompile_headers(polylbm_prebuilt INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${header}>")
  else()
    target_compile_options(polylbm_core_flags INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:--include=${header}>")
  endif()
endfunction()

polylbm_add_prebuilt()
