#pragma once

// Turns the names of policies into types. Link `polylbm::dispatch`.

#include <polylbm/runtime/choice.hpp>
