#pragma once

// Turns the names of policies into types. Link `polylbm::dispatch`.

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // the caller may have global names like ours

#include <polylbm/runtime/choice.hpp>

#pragma GCC diagnostic pop
