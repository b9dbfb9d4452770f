#pragma once

// Everything that needs only Eigen and OpenMP, and under nvcc the GPU backend too.

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // the caller may have global names like ours

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/mixed.hpp>
#include <polylbm/coupling/bodies/suspension.hpp>
#include <polylbm/coupling/ions.hpp>
#include <polylbm/coupling/particles/charges.hpp>
#include <polylbm/coupling/particles/coupling.hpp>
#include <polylbm/ek/checks/assessment.hpp>
#include <polylbm/ek/electrolyte.hpp>
#include <polylbm/field/field.hpp>
#include <polylbm/geometry/shapes.hpp>
#include <polylbm/io/simulate.hpp>
#include <polylbm/io/time_average.hpp>
#include <polylbm/io/vtk.hpp>
#include <polylbm/io/vtk_bodies.hpp>
#include <polylbm/io/vtk_series.hpp>
#include <polylbm/kernel/fluid/collide.hpp>
#include <polylbm/kernel/fluid/halo.hpp>
#include <polylbm/kernel/fluid/lattice.hpp>
#include <polylbm/kernel/fluid/links.hpp>
#include <polylbm/kernel/fluid/sheared_ghosts.hpp>
#include <polylbm/kernel/fluid/sweeps.hpp>
#include <polylbm/kernel/ions/sweeps.hpp>
#include <polylbm/kernel/particles.hpp>
#include <polylbm/lb/fluid.hpp>
#include <polylbm/lb/quantities/tags.hpp>
#include <polylbm/physics/collision/shipped.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/stencil/shipped.hpp>

#ifdef __CUDACC__
#include <polylbm/backend/gpu.hpp>
#endif

#pragma GCC diagnostic pop
