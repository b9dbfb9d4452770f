#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/mixed.hpp>
#include <polylbm/core/policy.hpp>
#include <polylbm/physics/collision/shipped.hpp>
#include <polylbm/physics/collision/thermal.hpp>
#include <polylbm/stencil/shipped.hpp>

#include <boost/hana/cartesian_product.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>
#include <boost/hana/unpack.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace polylbm {

/// A policy that can be chosen at run time: `float`, `double`, or a type with a static `name`.
template <class T>
concept named_policy = std::same_as<T, float> || std::same_as<T, double> || requires {
  { T::name } -> std::convertible_to<std::string_view>;
};

template <named_policy T>
constexpr std::string_view name_of();

namespace detail {

template <is_adaptor C>
inline constexpr auto adapted_name = [] {
  constexpr std::string_view prefix = adaptor<C>::prefix;
  constexpr std::string_view own = name_of<typename adaptor<C>::inner>();
  std::array<char, prefix.size() + own.size()> joined{};
  std::copy(own.begin(), own.end(), std::copy(prefix.begin(), prefix.end(), joined.begin()));
  return joined;
}();

}  // namespace detail

/// `thermal<trt>` is "thermal_trt", and `ghost_free<mrt>` is "ghost_free_mrt".
template <named_policy T>
constexpr std::string_view name_of() {
  if constexpr (detail::is_adaptor<T>) {
    return {detail::adapted_name<T>.data(), detail::adapted_name<T>.size()};
  } else {
    return detail::own_name<T>();
  }
}

/// A Hana tuple of types. Each one that a program lists is compiled, so list only those that it offers.
template <named_policy... Policies>
inline constexpr auto policies = boost::hana::tuple_t<Policies...>;

inline constexpr auto stencils = policies<d2q9, d3q19, d3q27>;
inline constexpr auto precisions = policies<float, double>;
inline constexpr auto mixed_precisions = policies<mixed<float16, float>, mixed<float, double>>;
inline constexpr auto collisions = policies<bgk, trt, mrt, regularized>;
inline constexpr auto thermal_collisions =
    policies<thermal<bgk>, thermal<trt>, thermal<mrt>, thermal<regularized>>;

template <class List>
concept policy_list = std::same_as<boost::hana::tag_of_t<List>, boost::hana::tuple_tag>;

/// In the list's order, for a help text or a parser's check.
template <policy_list List>
std::vector<std::string> names_of(const List& list) {
  std::vector<std::string> names;
  boost::hana::for_each(list, [&](auto type) { names.emplace_back(name_of<typename decltype(type)::type>()); });
  return names;
}

/// Calls `visit.template operator()<A, B, ...>()` for each combination of one policy from each list.
template <class Visit, policy_list... Lists>
void for_each_combination(Visit&& visit, const Lists&... lists) {
  boost::hana::for_each(boost::hana::cartesian_product(boost::hana::make_tuple(lists...)),
                        [&](auto combination) {
                          boost::hana::unpack(combination, [&](auto... types) {
                            visit.template operator()<typename decltype(types)::type...>();
                          });
                        });
}

/// One of a list of policies, by name. An unknown name throws `std::invalid_argument`, which lists the known
/// ones.
template <policy_list List>
class choice {
 public:
  choice(const List& list, std::string_view name) {
    const std::vector<std::string> names = names_of(list);
    index_ = static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin());
    if (index_ < std::ssize(names)) return;
    std::string known;
    for (const std::string& each : names) known += detail::text(known.empty() ? "" : ", ", each);
    detail::fail("the name '", name, "' is unknown; it must be one of ", known);
  }

  /// Its place in the list.
  [[nodiscard]] int index() const { return index_; }

 private:
  int index_ = 0;
};

namespace detail {

template <named_policy... Chosen>
struct chosen_so_far {
  template <class Visit>
  static auto resolve(Visit& visit) {
    return visit.template operator()<Chosen...>();
  }

  template <int Index = 0, class Visit, policy_list List, policy_list... Rest>
  static auto resolve(Visit& visit, const choice<List>& next, const choice<Rest>&... rest) {
    if constexpr (Index + 1 < decltype(boost::hana::length(List{}))::value) {
      if (next.index() != Index) return resolve<Index + 1>(visit, next, rest...);
    }
    using policy = typename std::remove_cvref_t<decltype(boost::hana::at_c<Index>(List{}))>::type;
    return chosen_so_far<Chosen..., policy>::resolve(visit, rest...);
  }
};

}  // namespace detail

/// Turns names into types: returns `visit.template operator()<A, B, ...>()` for the chosen policies.
///
///     dispatch([&]<class S, class P>() { run<S, P>(); }, choice(stencils, s), choice(precisions, p));
template <class Visit, policy_list... Lists>
auto dispatch(Visit&& visit, const choice<Lists>&... choices) {
  return detail::chosen_so_far<>::resolve(visit, choices...);
}

}  // namespace polylbm
