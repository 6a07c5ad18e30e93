#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "fibra/io/read.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

/// The text of a CSV file.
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

}  // namespace fibra::table
