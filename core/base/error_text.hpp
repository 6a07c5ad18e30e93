#pragma once

#include <new>
#include <optional>
#include <string>
#include <system_error>

#include "fibra/base/error.hpp"

namespace fibra {

/// What to tell a user. The standard library's own words for a lack of memory tell nothing.
inline std::string errorText(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "There is not enough memory.";
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  if (system != nullptr && system->code() == std::errc::resource_unavailable_try_again)
    return "A thread cannot be started: there is not enough memory, or no more are allowed.";
  return error.what();
}

/// Takes a step that finished work must not be lost for, and returns why it failed, if it did.
template <class Step>
std::optional<std::string> failureOf(const Step& step) {
  try {
    step();
    return std::nullopt;
  } catch (const Stopped&) {
    throw;
  } catch (const std::exception& error) {
    return errorText(error);
  }
}

/// Runs a step, and returns a failure that another device might not have. Any other is thrown.
template <class Step>
std::optional<std::string> deviceFailureOf(const Step& step) {
  try {
    step();
    return std::nullopt;
  } catch (const DoesNotFit& error) {
    return error.what();
  } catch (const DeviceFailure& error) {
    return error.what();
  }
}

}  // namespace fibra
