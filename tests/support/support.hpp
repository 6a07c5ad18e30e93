#pragma once

#include <QtTest/qtestcase.h>
#include <QTemporaryDir>
#include <cmath>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::testing {

/// The longest wait for anything. It grows with Qt Test's own limit, which the sanitizers raise.
extern const int kPatienceMilliseconds;

/// The folder of public data sets that FIBRA_TEST_DATA names; empty when that is unset.
std::filesystem::path testData();

/// A folder that is removed with the object.
class Scratch {
 public:
  std::filesystem::path path(std::string_view name = {}) const;
  std::filesystem::path write(std::string_view name, std::string_view bytes) const;

 private:
  QTemporaryDir folder_;
};

std::string contentsOf(const std::filesystem::path& path);

/// The text of the exception that `action` throws, or "(no error)".
std::string errorOf(const std::function<void()>& action);

/// `part` if the text holds it, else the text, so that a failed comparison shows both.
std::string partOrAll(std::string_view text, std::string_view part);

/// Shape and entries from 1, for comparing small tensors: "2x2: 1 1 0.5; 2 2 3".
std::string textOf(const SparseTensor& tensor);

/// A tensor from rows of indices, counted from 1, each followed by its value.
TensorPtr tensorOf(const Shape& shape, const std::vector<std::vector<double>>& rows);

}  // namespace fibra::testing

#define SKIP_WITHOUT_TEST_DATA() \
  if (fibra::testing::testData().empty()) QSKIP("FIBRA_TEST_DATA is not set")

#define VERIFY_CONTAINS(text, part) \
  QCOMPARE(fibra::testing::partOrAll(text, part), std::string(part))

#define VERIFY_NEAR(actual, expected, tolerance) \
  QCOMPARE_LE(std::abs((actual) - (expected)), static_cast<double>(tolerance))
