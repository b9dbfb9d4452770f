#pragma once

#include <type_traits>
#include <utility>

namespace polylbm::detail {

/// The address of an object or of a plain function, and the way back.
template <class T>
const void* erased_address(T& target) {
  return reinterpret_cast<const void*>(&target);
}

template <class T>
T& at_address(const void* address) {
  return *reinterpret_cast<T*>(const_cast<void*>(address));
}

template <class Signature>
class function_ref;

/// Refers to a callable that outlives it. A function that takes one is compiled once for all its callers.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
 public:
  template <class Function>
    requires std::is_invocable_r_v<Result, const Function&, Arguments...>
  function_ref(const Function& function) : function_(erased_address(function)), call_(&call<Function>) {}

  Result operator()(Arguments... arguments) const {
    return call_(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  template <class Function>
  static Result call(const void* function, Arguments... arguments) {
    return static_cast<Result>(at_address<const Function>(function)(std::forward<Arguments>(arguments)...));
  }

  const void* function_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace polylbm::detail
