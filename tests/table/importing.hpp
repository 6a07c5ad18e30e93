#pragma once

#include <string>
#include <vector>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/testing/support.hpp"

namespace fibra::testing {

/// "Oslo|2020 3; Rome|2021 1"
inline std::string labelledText(const Item& item) {
  const TensorPtr tensor = item.tensor();
  std::string text;
  for (std::size_t e = 0; e < tensor->entryCount(); ++e) {
    text += e == 0 ? "" : "; ";
    for (std::size_t n = 0; n < tensor->order(); ++n)
      text += (n == 0 ? "" : "|") + tensor->modes()[n].label(tensor->indices(n)[e]);
    text += formatted(" {}", tensor->values()[e]);
  }
  return text;
}

/// Imports texts, each from a file of its own.
class Tables {
 public:
  ImportRequest request(const std::vector<std::string>& texts, const std::string& modes,
                        const Arguments& arguments = {}) const {
    ImportRequest asked{{}, {}, {}, arguments};
    for (const std::string& text : texts)
      asked.files.push_back(scratch.write(formatted("t{}.csv", asked.files.size() + 1), text));
    for (const std::string& mode : splitList(modes)) asked.modes.push_back(table::parseMode(mode));
    return asked;
  }

  /// The entries; or the parameter asked for, and the message.
  static std::string outcome(const ImportRequest& asked) {
    try {
      return labelledText(runImport(asked));
    } catch (const NeedsChoice& question) {
      return formatted("asks {}: {}", question.parameter(), question.what());
    } catch (const Error& error) {
      return error.what();
    }
  }

  std::string outcome(const std::string& text, const std::string& modes,
                      const Arguments& arguments = {}) const {
    return outcome(request({text}, modes, arguments));
  }

  Scratch scratch;
};

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t k = 0; k < times; ++k) all += text;
  return all;
}

}  // namespace fibra::testing
