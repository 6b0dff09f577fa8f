#pragma once

#include <utility>

namespace bloomkit::core {

// A callable parameter that neither owns nor allocates; C++26 has it as std::function_ref.
template <class Signature>
class FunctionRef;

template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
  FunctionRef(const Callable &callable)  // NOLINT(google-explicit-constructor)
      : callable_(&callable), call_([](const void *erased, Arguments... arguments) -> Result {
          return (*static_cast<const Callable *>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void *callable_;
  Result (*call_)(const void *, Arguments...);
};

}  // namespace bloomkit::core
