#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/stencil/stencil.hpp>
#include <polylbm/storage/step.hpp>
#include <polylbm/storage/view.hpp>

#include <concepts>

namespace polylbm::detail {

/// What a storage policy keeps a fluid in.
template <class Storage, stencil S, precision P, backend Backend>
using store_of = typename Storage::template type<S, P, Backend>;

/// A storage owns the memory, the sweep and the plan of its halos. Its `kernel_type` is made from a collision
/// and a source of noise, and its `step` runs that kernel and tells the passes when to read and write.
/// The passes may touch only the cells that it was last told to `hold`, and those that they
/// `claim` from its view within `hold_moving`, which neither allocates nor waits. It is made from its cells and
/// the option `compact`.
template <class Storage, class S, class P, class Backend>
concept storage_for = locates_links<typename store_of<Storage, S, P, Backend>::view_type> &&
                      std::constructible_from<store_of<Storage, S, P, Backend>, Backend, box_part, bool> &&
                      requires(store_of<Storage, S, P, Backend> store,
                               typename store_of<Storage, S, P, Backend>::kernel_type kernel,
                               typename store_of<Storage, S, P, Backend>::halo_type halo,
                               sweep_input<compute_t<P>> input, step_phases phases) {
                        store.hold(claimed_cells{});
                        store.hold_moving(phases.read, fault_record{});
                        store.step(kernel, input, phases);
                        halo.send(store.view(false, 1.0));
                        halo.receive(store.view(false, 1.0));
                      };

}  // namespace polylbm::detail
