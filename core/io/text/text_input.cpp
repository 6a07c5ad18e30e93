#include "fibra/io/text/text_input.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "fibra/base/error.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

/// A chunk and its parsed entries stay in a core's own cache.
constexpr std::size_t kChunkBytes = 1 << 18;
constexpr std::size_t kLongestLine = 16 << 20;

}  // namespace

std::string_view takeLine(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

void TextInput::Close::operator()(gzFile_s* file) const { gzclose(file); }

TextInput::TextInput(std::filesystem::path path) : path_(std::move(path)) {
  file_.reset(gzopen(path_.string().c_str(), "rb"));
  if (!file_) fail(0, formatted("cannot be opened: {}.", std::generic_category().message(errno)));
  gzbuffer(file_.get(), kChunkBytes / 4);
  if (std::filesystem::is_regular_file(path_)) fileBytes_ = std::filesystem::file_size(path_);

  readLines(lines_);
  if (lines_.starts_with(kByteOrderMark)) position_ = kByteOrderMark.size();
  if (lines_.find('\0') != std::string::npos) {
    fail(0,
         "this is not UTF-8 text. It is a binary file that Fibra does not read, "
         "or text saved as UTF-16 (\"Unicode\"), which must be saved again as UTF-8.");
  }
}

bool TextInput::readLines(std::string& text) {
  const std::size_t start = text.size();
  text += partialLine_;
  partialLine_.clear();
  while (true) {
    const std::size_t filled = text.size();
    text.resize(filled + kChunkBytes);
    const int count = gzread(file_.get(), text.data() + filled, kChunkBytes);
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_ERRNO)
      fail(0, formatted("cannot be read: {}.", std::generic_category().message(errno)));
    if (status != Z_OK)
      fail(0, "the compressed data is damaged or cut short. Copy or download the file again.");
    text.resize(filled + count);

    if (static_cast<std::size_t>(count) < kChunkBytes) {
      if (text.size() > start && !text.ends_with('\n')) text += '\n';
      return text.size() > start;
    }
    // The last byte is left for later: it may be the CR of a CRLF.
    std::size_t end = std::string_view(text).substr(filled).find_last_of("\r\n", kChunkBytes - 2);
    if (end != std::string::npos) {
      end += filled + 1;
      if (text[end] == '\n') ++end;
      partialLine_.assign(text, end);
      text.resize(end);
      return true;
    }
    if (!longLines_ && text.size() - start > kLongestLine)
      fail(0, "a line is longer than 16 MiB, the limit. Is this a text file?");
  }
}

std::optional<std::string_view> TextInput::lineAt(std::size_t& offset) {
  if (position_ + offset == lines_.size()) {
    lines_.erase(0, std::exchange(position_, 0));
    if (!readLines(lines_)) return std::nullopt;
  }
  std::string_view rest = std::string_view(lines_).substr(position_ + offset);
  const std::string_view line = takeLine(rest);
  offset = lines_.size() - position_ - rest.size();
  return line;
}

std::optional<Line> TextInput::nextLine() {
  std::size_t offset = 0;
  const auto text = lineAt(offset);
  if (!text) return std::nullopt;
  position_ += offset;
  return Line{std::string(*text), ++linesRead_};
}

Line TextInput::nextContent(std::string_view what) {
  while (auto line = nextLine()) {
    if (hasContent(line->text)) return std::move(*line);
  }
  fail(linesRead_, formatted("the file ends here, before {}.", what));
}

std::optional<Line> TextInput::peekContent(std::size_t ahead) {
  std::size_t offset = 0;
  for (std::uint64_t number = linesRead_ + 1; const auto text = lineAt(offset); ++number) {
    if (hasContent(*text) && ahead-- == 0) return Line{std::string(*text), number};
  }
  return std::nullopt;
}

std::string TextInput::peekComments() {
  std::size_t offset = 0;
  std::size_t end = 0;
  for (auto text = lineAt(offset); text && !hasContent(*text); text = lineAt(offset)) end = offset;
  return lines_.substr(position_, end);
}

bool TextInput::nextChunk(std::string& chunk) {
  chunk.assign(lines_, position_);
  position_ = lines_.size();
  return !chunk.empty() || readLines(chunk);
}

std::optional<double> TextInput::fractionRead() const {
  if (fileBytes_ == 0) return std::nullopt;
  return static_cast<double>(gzoffset(file_.get())) / static_cast<double>(fileBytes_);
}

std::string TextInput::located(std::uint64_t line, std::string_view message) const {
  if (line == 0) return formatted("{}: {}", path_.string(), message);
  return formatted("{}, line {}: {}", path_.string(), line, message);
}

void TextInput::fail(std::uint64_t line, std::string_view message) const {
  throw Error(located(line, message));
}

}  // namespace fibra::io
