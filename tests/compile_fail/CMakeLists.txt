# Each broken policy must give exactly one error, and that must be the library's own message.
foreach(policy stencil precision collision noise backend storage moments links scheme solver shape policy)
  add_library(broken_${policy} OBJECT EXCLUDE_FROM_ALL broken_policies.cpp)
  target_compile_definitions(broken_${policy} PRIVATE BROKEN=broken_${policy})
  polylbm_use_header(library_header broken_${policy})
  set_target_properties(broken_${policy} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME compile_fail/${policy} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target broken_${policy})
  set_tests_properties(compile_fail/${policy} PROPERTIES
    PASS_REGULAR_EXPRESSION "error: [^\n]*polylbm(::fluid|::electrolyte)?: the ${policy}"
    FAIL_REGULAR_EXPRESSION "error: .*error: "
    RESOURCE_LOCK build_tree)
endforeach()
