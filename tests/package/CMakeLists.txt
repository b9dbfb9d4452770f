# The three ways in which another project takes the library.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
set(consumer ${CMAKE_CURRENT_SOURCE_DIR}/consumer)

function(add_consumer_test name)
  add_test(NAME package/${name} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${consumer} ${CMAKE_CURRENT_BINARY_DIR}/${name} --build-generator ${CMAKE_GENERATOR}
    --build-options ${ARGN})
endfunction()

add_test(NAME package/install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_consumer_test(find_package -DCMAKE_PREFIX_PATH=${prefix} --test-command program)
add_consumer_test(fetch_content -DFETCH_FROM=${PROJECT_SOURCE_DIR} --test-command ${CMAKE_COMMAND} --install . --prefix host)
set_tests_properties(package/fetch_content PROPERTIES FAIL_REGULAR_EXPRESSION "Installing:|Up-to-date:")

add_test(NAME package/plain_compiler COMMAND sh -c "\"$@\" -o plain && ./plain" sh ${CMAKE_CXX_COMPILER} -std=c++20 -fopenmp
  -Wshadow -Werror -I${prefix}/${CMAKE_INSTALL_INCLUDEDIR}
  -isystem $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES> ${consumer}/first_flow.cpp)

set_tests_properties(package/install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(package/find_package package/plain_compiler PROPERTIES FIXTURES_REQUIRED installed)
