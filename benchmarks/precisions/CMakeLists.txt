foreach(name IN LISTS precision_names)
  add_library(trials_${name} OBJECT EXCLUDE_FROM_ALL)
  instantiate(trials_${name} ${name} trials.hpp "std::vector<bench::trial> bench::trials<P>()")
  polylbm_use_header(library_header trials_${name})

  # Only the cores that it needs, so that the demo starts soon.
  string(REGEX MATCH "[a-z]+$" real ${name})
  set(cores ${main_cores})
  list(FILTER cores INCLUDE REGEX "d3q19_${name}_(d[23]q|.pu)|ions_(.*_)?${real}_")
  target_link_libraries(trials_${name} PUBLIC polylbm_core_flags ${cores} polylbm::fft polylbm::png)
endforeach()

# All four are one source, which the linter need read only once.
set_target_properties(trials_double trials_float16_float trials_float_double PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(demo demo.cpp)
target_link_libraries(demo PRIVATE trials_float trials_double)
add_test(NAME examples/demo COMMAND demo)

add_executable(compare EXCLUDE_FROM_ALL compare.cpp)
target_link_libraries(compare PRIVATE polylbm::dispatch)
polylbm_use_header(library_header compare)
foreach(name IN LISTS precision_names)
  instantiate(compare ${name} strains.hpp "std::vector<bench::strain> bench::strains<P>()")
  target_link_libraries(compare PRIVATE trials_${name})
endforeach()
