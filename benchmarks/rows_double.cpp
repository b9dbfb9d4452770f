#include "rows.hpp"

template std::vector<bench::row> bench::rows<double>();
