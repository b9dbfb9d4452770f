#pragma once

// Solvers whose policies are chosen by name. Link `polylbm::dispatch`.

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // the caller may have global names like ours

#include <polylbm/polylbm.hpp>
#include <polylbm/runtime/make.hpp>

#pragma GCC diagnostic pop
