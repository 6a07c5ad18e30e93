#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/tensor/attribute.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

enum class ComplexPart { Refuse, Real, Magnitude };
enum class MatrixOrder { Unknown, ByRows, ByColumns };
/// What each line holds, in a text file of nothing but numbers.
enum class LineMeaning { Unknown, Entry, Edge, Row };

struct ReadOptions {
  /// 0 or 1. Without it: what the file declares, else 0 if an index is 0, else 1.
  std::optional<unsigned> indexBase{};
  bool noValues = false;  ///< Every column of a .tns file is an index, and each line counts 1.
  ComplexPart complexPart = ComplexPart::Refuse;
  MatrixOrder matrixOrder = MatrixOrder::Unknown;  ///< For Tensor Toolbox's `matrix`.
  /// NaN and infinity are values. Otherwise NaN in dense data marks an unknown cell, and a text
  /// file of entries must have neither.
  bool keepNonFinite = false;
  std::string array{};                       ///< Which one to read, of a file that holds several.
  LineMeaning lines = LineMeaning::Unknown;  ///< A file named .tns has entries, unless this is set.
};

/// The file can be read in more than one way, and the user must say which.
class NeedsChoice : public Error {
 public:
  struct Option {
    std::string key;    ///< "Problem/A"
    std::string label;  ///< "Problem/A: sparse, 180 × 180"
  };

  NeedsChoice(const std::string& message, const char* parameter, std::vector<Option> options = {})
      : Error(message),
        parameter_(parameter),
        options_(std::make_shared<const std::vector<Option>>(std::move(options))) {}
  /// The name of the reading parameter that settles it, such as "complex".
  const char* parameter() const { return parameter_; }
  /// The values to choose from, where the file gives them and not the parameter.
  const std::vector<Option>& options() const { return *options_; }

 private:
  const char* parameter_;
  std::shared_ptr<const std::vector<Option>> options_;
};

/// How a file was read.
struct ReadReport {
  std::string format;             ///< "FROSTT", "Matrix Market, coordinate real symmetric"
  std::uint64_t entriesRead = 0;  ///< As listed in the file.
  std::uint64_t duplicates = 0;   ///< Entries that were added to another at the same position.
  unsigned indexBase = 1;
};

struct ReadResult {
  std::variant<TensorPtr, CpPtr> content;
  ReadReport report;
  std::vector<std::string> warnings;  ///< Whatever was assumed or changed.
  ModeAttributes attributes{};        ///< That the file gives its labels.
};

/// Reads a tensor or a CP model in any format that Fibra knows, told apart by content. Errors name
/// the file, the line and the cause.
ReadResult readFile(const std::filesystem::path& path, const ReadOptions& options = {},
                    const Job& job = {});

}  // namespace fibra
