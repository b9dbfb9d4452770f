#pragma once

// All primitives of the GPU backend, but for the FFT.

#include <polylbm/backend/gpu/algorithms.hpp>
#include <polylbm/backend/gpu/device.hpp>
#include <polylbm/backend/gpu/launch.hpp>
#include <polylbm/backend/gpu/march.hpp>
#include <polylbm/backend/gpu/memory.hpp>
#include <polylbm/backend/gpu/reduce.hpp>
#include <polylbm/backend/gpu/streams.hpp>
