#pragma once

// All primitives of the CPU backend, but for the FFT.

#include <polylbm/backend/cpu/algorithms.hpp>
#include <polylbm/backend/cpu/lines.hpp>
#include <polylbm/backend/cpu/loops.hpp>
#include <polylbm/backend/cpu/memory.hpp>
