find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(bench EXCLUDE_FROM_ALL main.cpp)
polylbm_backend_sources(bench rows_float.cpp rows_double.cpp)
target_link_libraries(bench PRIVATE polylbm::native polylbm::fft CLI11::CLI11 nlohmann_json::nlohmann_json)
