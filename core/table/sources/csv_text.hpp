#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "fibra/io/read.hpp"
#include "fibra/table/sources/source.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

/// The text of a CSV file.
namespace fibra::table {

class TableText {
 public:
  virtual ~TableText() = default;
  /// Appends about `bytes` more. False once the end is reached.
  virtual bool read(std::string& text, std::size_t bytes) = 0;
  virtual double fractionRead() const = 0;
};

inline constexpr std::size_t kLongestRow = 16 << 20;

/// Another format as CSV, row for row.
struct Transcript {
  std::unique_ptr<TableText> text;
  std::string format{};                 ///< Empty for a file that is read as it stands.
  std::vector<std::string> headings{};  ///< If the format gives them. Then all rows are data.
  bool typed = false;                   ///< Numbers are as a program writes them.
  std::string sheet{};                  ///< Of a workbook, whose places are rows and not lines.
};

std::unique_ptr<Source> openTranscript(const std::filesystem::path& path, Transcript transcript,
                                       const Spec& spec);
/// In quotes, if it needs them.
void appendField(std::string& text, std::string_view field);

/// A file, plain or gzipped, as UTF-8.
class DecodedFile final : public TableText {
 public:
  /// An empty `encoding` stands for UTF-8.
  DecodedFile(std::filesystem::path path, std::string encoding);

  bool read(std::string& text, std::size_t bytes) override;
  double fractionRead() const override;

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

}  // namespace fibra::table
