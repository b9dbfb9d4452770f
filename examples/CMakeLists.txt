find_package(CLI11 REQUIRED)

foreach(example sphere_array cylinder_flow permeability own_collision own_models two_storages host_code polymer
                sheared_beads brownian_shear sheared_colloids swimmers electro_osmosis charged_sphere charged_colloids
                nanopore)
  add_executable(${example})
  polylbm_backend_sources(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE polylbm::png polylbm_cores)
  polylbm_use_header(library_header ${example})
  add_test(NAME examples/${example} COMMAND ${example})
endforeach()
target_link_libraries(permeability PRIVATE polylbm::dispatch CLI11::CLI11)
target_link_libraries(electro_osmosis PRIVATE polylbm::fft)
target_link_libraries(charged_colloids PRIVATE polylbm::fft)
target_link_libraries(charged_sphere PRIVATE polylbm::checkpoint polylbm::fft)
target_link_libraries(nanopore PRIVATE polylbm::checkpoint)

# The run without arguments leaves duct.raw behind, which is open along z only.
set_tests_properties(examples/permeability PROPERTIES FIXTURES_SETUP duct)
function(permeability_test name expected)
  add_test(NAME examples/permeability_${name} COMMAND permeability ${ARGN})
  set_tests_properties(examples/permeability_${name} PROPERTIES
    FIXTURES_REQUIRED duct PASS_REGULAR_EXPRESSION "${expected}")
endfunction()
permeability_test(of_a_file "along z: 12[.]7" duct.raw --size 21 21 4 --stencil d3q27 --precision float)
permeability_test(between_pressures "along z: 12[.]7" duct.raw --size 21 21 4 --between-pressures)
permeability_test(closed_between_pressures "no open path" duct.raw --size 21 21 4 --axis y --between-pressures)
permeability_test(missing_file "does not exist" missing.raw --size 21 21 4)
permeability_test(wrong_size "has 1764 bytes" duct.raw --size 21 21 5)
permeability_test(unknown_name "d3q19, ?d3q27" duct.raw --size 21 21 4 --stencil d3q15)
permeability_test(no_open_path "no open path" duct.raw --size 21 21 4 --axis x)

if(POLYLBM_GPU)
  add_library(polymer_md_object OBJECT polymer_md.cu)
  target_link_libraries(polymer_md_object PUBLIC polylbm_core_flags)
  add_executable(polymer_md)
  target_link_libraries(polymer_md PRIVATE polymer_md_object ${main_cores})
  add_test(NAME examples/polymer_md COMMAND polymer_md)
endif()

add_executable(cluster)
polylbm_backend_sources(cluster cluster.cpp)
target_link_libraries(cluster PRIVATE polylbm::mpi polylbm::png polylbm_cores)
polylbm_use_header(library_header cluster)
add_test(NAME examples/cluster COMMAND cluster)
set_tests_properties(examples/cluster PROPERTIES LABELS mpi
  ENVIRONMENT "OMPI_MCA_pml=ob1;OMPI_MCA_btl=self,vader;OMPI_MCA_ess_singleton_isolated=1")
polylbm_mpi_test(examples/cluster_on_3_ranks 3 cluster)
set_tests_properties(examples/cluster examples/cluster_on_3_ranks PROPERTIES RESOURCE_LOCK cluster.png)
