#include "fibra/testing/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "fibra/base/formatted.hpp"

namespace fibra::testing {

const int kPatienceMilliseconds =
    std::max(120'000, qEnvironmentVariableIntValue("QTEST_FUNCTION_TIMEOUT") / 3);

std::filesystem::path testData() {
  const char* folder = std::getenv("FIBRA_TEST_DATA");
  return folder != nullptr ? folder : "";
}

std::filesystem::path Scratch::path(std::string_view name) const {
  return std::filesystem::path(folder_.path().toStdString()) / name;
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string contentsOf(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "(no error)";
}

std::string partOrAll(std::string_view text, std::string_view part) {
  return std::string(text.find(part) != std::string_view::npos ? part : text);
}

std::string textOf(const SparseTensor& tensor) {
  std::string text;
  for (const Index length : tensor.shape()) {
    text += formatted("{}{}", text.empty() ? "" : "x", length);
  }
  for (std::size_t e = 0; e < tensor.entryCount(); ++e) {
    text += e == 0 ? ":" : ";";
    for (std::size_t n = 0; n < tensor.order(); ++n) {
      text += formatted(" {}", tensor.indices(n)[e] + 1);
    }
    text += formatted(" {}", tensor.values()[e]);
  }
  return text;
}

TensorPtr tensorOf(const Shape& shape, const std::vector<std::vector<double>>& rows) {
  Coordinates entries(shape.size());
  for (const auto& row : rows) {
    std::vector<Index> position(shape.size());
    for (std::size_t n = 0; n < shape.size(); ++n) position[n] = static_cast<Index>(row[n]) - 1;
    entries.add(position, row.back());
  }
  return std::make_shared<const SparseTensor>(unlabelledModes(shape), std::move(entries));
}

}  // namespace fibra::testing
