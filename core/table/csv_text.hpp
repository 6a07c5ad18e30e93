#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fibra/io/read.hpp"
#include "fibra/table/arrow/module.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

/// The text of a CSV file, and where its rows end.
namespace fibra::table {

/// A file, plain or gzipped, as UTF-8.
class DecodedFile {
 public:
  /// An empty `encoding` stands for UTF-8.
  DecodedFile(std::filesystem::path path, std::string encoding);

  /// Appends about `bytes` more. False once the end is reached.
  bool read(std::string& text, std::size_t bytes);
  double fractionRead() const;

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
    void operator()(void* converter) const;
  };

  bool readBytes(std::string& bytes, std::size_t count);

  std::filesystem::path path_;
  std::string encoding_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::uintmax_t size_;
  std::unique_ptr<void, Close> converter_;
  std::string undecoded_;
};

/// The question to ask when the text at `place` is not UTF-8.
NeedsChoice encodingQuestion(const std::string& place);

struct RowEnds {
  std::size_t last = 0;  ///< Just past the last whole row.
  /// Of a quote that opens a field and is not closed, or only lines later in mid-field.
  std::size_t openQuote = std::string::npos;
  bool stray = false;  ///< It is the latter.
  /// Of the first quoted field whose lines have `delimitersInRow` each, as rows would.
  std::size_t likeRows = std::string::npos;
};

/// Finds the line ends that are outside quotes, and lists them in `each` if that is given. It also
/// moves an opening quote in front of any spaces before it, where Arrow takes it for one.
RowEnds findRowEnds(std::string& text, CsvSyntax syntax, std::vector<std::size_t>* each = nullptr,
                    std::size_t delimitersInRow = 0);

std::size_t countLines(std::string_view text);

}  // namespace fibra::table
