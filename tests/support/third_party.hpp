#pragma once

// What takes longest to parse in the library's headers.

#include <Eigen/Core>

#include <any>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <variant>
