#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "fibra/base/job.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

namespace fibra::io {

class TextOutput {
 public:
  TextOutput(gzFile_s* file, const Job& job) : file_(file), job_(job) {}

  void write(std::string_view text);
  /// Has `appendLine(k, text)` add each of `count` lines, without its end, on all threads.
  void writeLines(std::size_t count,
                  const std::function<void(std::size_t, std::string&)>& appendLine);

 private:
  gzFile_s* file_;
  const Job& job_;
};

struct TextFile {
  std::filesystem::path path;  ///< Gzipped if it ends in .gz.
  std::function<void(TextOutput&)> write;
};

/// Replaces the files safely, and none before all are written.
void writeTexts(std::span<const TextFile> files, const Job& job);

}  // namespace fibra::io
