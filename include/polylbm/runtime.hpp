#pragma once

// Solvers whose policies are chosen by name. Link `polylbm::dispatch`.

#include <polylbm/polylbm.hpp>
#include <polylbm/runtime/make.hpp>
