#pragma once

// What the source of a solver's part instantiates. `recipes.py` writes that source.

#include "part.hpp"

#include <polylbm/polylbm.hpp>
#include <polylbm/runtime/construct.hpp>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

namespace polylbm::python {

/// Sets a member of a policy, if a value was given for it.
template <std::constructible_from<double> Member>
void take(const constants& given, const std::string& name, Member& member) {
  const auto found = given.find(name);
  if (found == given.end()) return;
  const double value = found->second;
  if constexpr (std::integral<Member>) {
    constexpr double least = std::numeric_limits<Member>::min();
    constexpr double most = std::numeric_limits<Member>::max();
    if (value != std::floor(value) || !(least <= value && value < most + 1))
      detail::fail(name, " is ", value, "; it must be a whole number from ", least, " to ", most);
  }
  member = static_cast<Member>(value);
}

struct copy_number {
  strided_array to;
  strided_array from;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    std::int64_t target = 0;
    std::int64_t source = 0;
    for (int a = most_axes - 1; a >= 0; --a) {
      target += index % to.shape[a] * to.strides[a];
      source += index % to.shape[a] * from.strides[a];
      index /= to.shape[a];
    }
    if (to.type.bytes == sizeof(double)) {
      static_cast<double*>(to.data)[target] = load(source);
    } else {
      static_cast<float*>(to.data)[target] = static_cast<float>(load(source));
    }
  }

 private:
  template <detail::number T>
  [[nodiscard]] POLYLBM_HOST_DEVICE double load_as(std::int64_t index) const {
    return static_cast<double>(static_cast<const T*>(from.data)[index]);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double load(std::int64_t index) const {
    const bool wide = from.type.bytes == 8;
    if (from.type.kind == detail::number_type::family::real)
      return wide ? load_as<double>(index) : load_as<float>(index);
    if (from.type.bytes == 1) return load_as<std::uint8_t>(index);
    return wide ? load_as<std::int64_t>(index) : load_as<std::int32_t>(index);
  }
};

/// All that does not depend on the kind of solver. Work goes to the backend's default stream.
template <std::derived_from<solver_part> Interface, detail::solver Solver>
struct on_backend : Interface {
  using backend_type = typename Solver::backend_type;

  [[nodiscard]] bool computes_in_double() const override {
    return std::same_as<detail::compute_t<typename Solver::precision_type>, double>;
  }

  [[nodiscard]] int device() const override {
#ifdef __CUDACC__
    return detail::current_device();
#else
    return -1;
#endif
  }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) const override {
    const auto memory = std::make_shared<detail::buffer<std::byte, backend_type>>(backend_type{}, bytes);
    return {memory, memory->data()};
  }

  void mark_unchanged(double* values, std::int64_t count) const override {
    detail::queue_fill(backend_type{}, values, count, std::bit_cast<double>(detail::unchanged_bits));
  }

  void copy(const strided_array& to, const strided_array& from) const override {
    std::int64_t count = 1;
    for (const std::int64_t length : to.shape.elements) count *= length;
    detail::for_each_index(backend_type{}, count, copy_number{to, from});
  }

  void wait() const override { detail::wait(backend_type{}); }
};

// In these two, `Members` has static functions that make a policy from its constants.

template <detail::fluid_solver Fluid, std::default_initializable Members>
struct fluid_maker final : on_backend<fluid_part, Fluid> {
  [[nodiscard]] any_fluid make(any_fluid::options given, const constants& collision,
                               const communicator& among) const override {
    given.collision = Members::collision(collision);
    return detail::construct<Fluid>(given, detail::on_own_device<typename Fluid::backend_type>(among), among);
  }
};

template <detail::ion_solver Ions, std::default_initializable Members>
struct electrolyte_maker final : on_backend<electrolyte_part, Ions> {
  [[nodiscard]] any_electrolyte make(any_electrolyte::options given, const constants& scheme,
                                     const constants& poisson, const communicator& among) const override {
    given.scheme = Members::scheme(scheme);
    given.poisson = Members::poisson(poisson);
    return detail::construct<Ions>(given, detail::on_own_device<typename Ions::backend_type>(among), among);
  }
};

}  // namespace polylbm::python
