#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/flat_array.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace polylbm {
namespace detail {

template <accessor A>
struct read_term {
  A source;
  bool counted_only;

  POLYLBM_HOST_DEVICE typename A::value_type operator()(cell at) const {
    return counted_only && !source.counts(at) ? typename A::value_type{} : source.read(at);
  }
};

template <accessor A>
struct read_into {
  A source;
  flat_view<A::value_type::size> target;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { store_vec(target, at, source.read(at)); }
};

/// A sum of cells and their number. Cells that count displace those that do not.
template <int Components>
struct tally {
  vec<double, Components> sum;
  double cells;
  bool counted;

  POLYLBM_HOST_DEVICE void include(const tally& other) {
    if (other.counted == counted) {
      sum = sum + other.sum;
      cells += other.cells;
    } else if (other.counted) {
      *this = other;
    }
  }
};

/// Tallies the line of cells that starts at a cell of `face` and runs along an axis.
template <accessor A>
struct tally_line {
  A source;
  box face;
  int along;
  tally<A::value_type::size>* lines;

  POLYLBM_HOST_DEVICE void operator()(cell start) const {
    tally<A::value_type::size> line{};
    for (cell at = start; at[along] < source.cells().upper[along]; ++at[along]) {
      line.include({source.read(at), 1, source.counts(at)});
    }
    lines[flat_index(face, start)] = line;
  }
};

template <backend Backend, accessor A>
std::vector<tally<A::value_type::size>> tally_planes(Backend backend, const A& source, int normal) {
  using plane_tally = tally<A::value_type::size>;
  const extents size = source.cells().size();
  const int first = normal == 0 ? 1 : 0;
  const int second = normal == 2 ? 1 : 2;
  const int along = size[first] > size[second] ? first : second;
  const box face = sheet_of(source.cells(), along, source.cells().lower[along]);

  const buffer<plane_tally, Backend> lines(backend, face.volume());
  for_each_cell(backend, face, tally_line<A>{source, face, along, lines.data()});
  std::vector<plane_tally> host(lines.size());
  lines.download(host);

  std::vector<plane_tally> planes(size[normal]);
  in_flat_order(face,
                [&](cell at) { planes[at[normal] - face.lower[normal]].include(host[flat_index(face, at)]); });
  return planes;
}

template <int Components>
Eigen::Matrix<double, Eigen::Dynamic, Components> means_of(const std::vector<tally<Components>>& planes) {
  Eigen::Matrix<double, Eigen::Dynamic, Components> means(planes.size(), Components);
  for (int plane = 0; plane < means.rows(); ++plane) {
    for (int k = 0; k < Components; ++k) means(plane, k) = planes[plane].sum[k] / planes[plane].cells;
  }
  return means;
}

}  // namespace detail

// These operations run on `backend`, where the view's memory must be, and wait for their result.

/// The value at a cell, which may be a ghost: a number, an Eigen vector or an Eigen matrix.
template <backend Backend, readable_view View>
auto get(Backend backend, const View& view, cell at) {
  using source = detail::accessor_t<View>;
  const detail::read_term<source> term{detail::accessor_of(view), false};
  detail::require_inside(at, term.source.stored());
  return detail::to_result(
      reduce(backend, detail::only(at), typename source::value_type{}, term, detail::plus{}));
}

/// A flat array over `region`, x slowest and the component fastest. Cells that the view lacks read 0.
template <backend Backend, readable_view View>
Eigen::VectorXd get(Backend backend, const View& view, const box& region) {
  constexpr int components = detail::components_of<View>;
  const auto source = detail::accessor_of(view);
  Eigen::VectorXd flat = detail::zeros_over<components>(region);
  detail::for_each_slab<components>(backend, region, [&](const auto& slab, auto& staging) {
    const std::span<double> part = slab.part_of(std::span(flat.data(), flat.size()));
    const box held = detail::intersection(slab.region, source.stored());
    if (held != slab.region) staging.upload(part);
    for_each_cell(backend, held, detail::read_into<detail::accessor_t<View>>{source, slab.view});
    staging.download(part);
  });
  return flat;
}

/// The sum over `region`, without ghosts and walls. It accumulates in double and repeats bit for bit.
template <backend Backend, readable_view View>
auto sum(Backend backend, const View& view, const box& region) {
  using source = detail::accessor_t<View>;
  const detail::read_term<source> term{detail::accessor_of(view), true};
  detail::require_ordered(region);
  const box held = detail::intersection(region, term.source.cells());
  return detail::to_result(reduce(backend, held, typename source::value_type{}, term, detail::plus{}));
}

template <backend Backend, readable_view View>
auto sum(Backend backend, const View& view) {
  return sum(backend, view, view.cells());
}

/// The mean of each plane across an axis: a row for each plane, a column for each component. Walls are left
/// out, except in a plane that has nothing else.
template <backend Backend, readable_view View>
auto profile(Backend backend, const View& view, axis direction) {
  return detail::means_of(
      detail::tally_planes(backend, detail::accessor_of(view), detail::index_of(direction)));
}

}  // namespace polylbm
