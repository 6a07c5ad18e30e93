#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming)

namespace fibra::io {

struct Line {
  std::string text;
  std::uint64_t number = 0;  ///< From 1.
};

/// Cuts the first line off `text`, and returns it without its end: LF, CRLF or CR.
std::string_view takeLine(std::string_view& text);

/// A text file, plain or gzipped, read once from front to back: by lines, then by chunks.
class TextInput {
 public:
  explicit TextInput(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  /// For a format that puts a whole array on one line.
  void allowLongLines() { longLines_ = true; }

  std::optional<Line> nextLine();
  /// The next line that is neither blank nor a comment. Fails at the end, naming `what` it wanted.
  Line nextContent(std::string_view what);
  /// Without consuming anything, the line that `ahead` further calls of `nextContent` precede.
  std::optional<Line> peekContent(std::size_t ahead = 0);
  /// Without consuming anything, the blank and comment lines before the next content.
  std::string peekComments();

  /// Replaces `chunk` by the next whole lines, the last with its end. False when none are left.
  bool nextChunk(std::string& chunk);

  /// How many lines have been consumed one by one.
  std::uint64_t linesRead() const { return linesRead_; }
  /// How much of the file has been read, unless its size is unknown.
  std::optional<double> fractionRead() const;

  /// "FILE, line 3: MESSAGE", or without the line if that is 0.
  std::string located(std::uint64_t line, std::string_view message) const;
  [[noreturn]] void fail(std::uint64_t line, std::string_view message) const;

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
  };

  /// Appends whole lines from the file to `text`.
  bool readLines(std::string& text);
  /// The line that starts `offset` bytes past the unread text's start; moves `offset` past it.
  std::optional<std::string_view> lineAt(std::size_t& offset);

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::uintmax_t fileBytes_ = 0;
  std::string lines_;  ///< Whole lines, unread from `position_` on.
  std::size_t position_ = 0;
  std::string partialLine_;
  std::uint64_t linesRead_ = 0;
  bool longLines_ = false;
};

}  // namespace fibra::io
