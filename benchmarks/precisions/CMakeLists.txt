add_executable(compare EXCLUDE_FROM_ALL compare.cpp)
target_link_libraries(compare PRIVATE ${main_cores})
polylbm_use_header(library_header compare)

foreach(name IN LISTS precision_names)
  set(trials "std::vector<bench::trial> bench::trials")
  set(strains "std::vector<bench::strain> bench::strains")
  instantiate(trials ${name} trials.hpp "${trials}<bench::populations_in<P>>()")
  instantiate(strains ${name} strains.hpp "${strains}<bench::populations_in<P>>()")
  instantiate(moment_trials ${name} strains.hpp
    "${trials}<bench::moments_in<P>>()" "${strains}<bench::moments_in<P>>()")
  target_link_libraries(compare PRIVATE trials_${name} strains_${name} moment_trials_${name})
endforeach()

# Only the cores that it needs, so that the demo starts soon.
set(cores ${main_cores})
list(FILTER cores INCLUDE REGEX "d3q19_(float|double)_(d[23]q|.pu)|ions_")
add_executable(demo)
polylbm_backend_sources(demo demo.cpp)
target_link_libraries(demo PRIVATE trials_float trials_double ${cores})
polylbm_use_header(library_header demo)
add_test(NAME examples/demo COMMAND demo)
