#pragma once

#include <functional>
#include <iostream>
#include <source_location>
#include <string>
#include <vector>

#include "fibra/base/error.hpp"
#include "fibra/base/formatted.hpp"

/// In place of Qt Test, which the cross compilers do not have.
namespace fibra::portability {

struct Check {
  std::string name;
  std::function<void()> run;
};

inline void expect(bool holds, std::source_location place = std::source_location::current()) {
  if (!holds) throw Error(formatted("line {} does not hold", place.line()));
}

inline void expectEqual(const std::string& actual, const std::string& expected,
                        std::source_location place = std::source_location::current()) {
  if (actual != expected)
    throw Error(formatted(R"(line {}: "{}" is not "{}")", place.line(), actual, expected));
}

/// The text of the exception that `action` throws, or nothing.
inline std::string failureOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return std::string("threw: ") + error.what();
  }
  return {};
}

/// Returns the exit status.
inline int runAll(const std::vector<Check>& checks) {
  std::size_t failed = 0;
  for (const Check& check : checks) {
    const std::string failure = failureOf(check.run);
    failed += failure.empty() ? 0 : 1;
    std::cout << (failure.empty() ? "ok      " : "FAILED  ") << check.name << ' ' << failure << '\n'
              << std::flush;
  }
  std::cout << formatted("{} passed, {} failed\n", checks.size() - failed, failed);
  return failed == 0 ? 0 : 1;
}

}  // namespace fibra::portability
