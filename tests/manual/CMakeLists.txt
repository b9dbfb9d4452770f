# The manual's snippets that no example or test holds. They only have to compile.
add_library(manual_snippets OBJECT snippets.cpp)
target_link_libraries(manual_snippets PRIVATE polylbm::dispatch polylbm::mpi)
polylbm_use_header(library_header manual_snippets)

add_test(NAME manual/structure COMMAND ${POLYLBM_PYTHON} -B -m unittest structure_test
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
