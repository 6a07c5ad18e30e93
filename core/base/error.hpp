#pragma once

#include <stdexcept>

namespace fibra {

/// A failure whose text tells the user what was found and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The work cannot fit in the memory allowed. Raised before the work starts.
class DoesNotFit : public Error {
 public:
  using Error::Error;
};

/// A device reported an error. The same work may yet succeed on another.
class DeviceFailure : public Error {
 public:
  using Error::Error;
};

/// The computer has no GPU that Fibra can use, as against one that is full or fails.
class NoGpu : public Error {
 public:
  using Error::Error;
};

/// The user stopped a job before it had anything to return. Stopped is not failed.
class Stopped : public std::exception {
 public:
  const char* what() const noexcept override { return "Stopped."; }
};

}  // namespace fibra
