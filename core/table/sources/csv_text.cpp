#include "fibra/table/sources/csv_text.hpp"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "fibra/base/formatted.hpp"

namespace fibra::table {

void appendField(std::string& text, std::string_view field) {
  const auto isSpecial = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  if (std::ranges::none_of(field, isSpecial)) {
    text += field;
    return;
  }
  text += '"';
  for (const char c : field) text.append(c == '"' ? 2 : 1, c);
  text += '"';
}

void DecodedFile::Close::operator()(gzFile_s* file) const { gzclose(file); }
void DecodedFile::Close::operator()(void* converter) const {
  iconv_close(static_cast<iconv_t>(converter));
}

DecodedFile::DecodedFile(std::filesystem::path path, std::string encoding)
    : path_(std::move(path)),
      encoding_(std::move(encoding)),
      size_(std::filesystem::file_size(path_)) {
  file_.reset(gzopen(path_.string().c_str(), "rb"));
  if (!file_) {
    throw Error(formatted("{}: cannot be opened: {}.", path_.string(),
                          std::generic_category().message(errno)));
  }
  gzbuffer(file_.get(), 1 << 16);
  if (encoding_.empty()) return;
  iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error(formatted(
        "There is no encoding \"{}\". Name one such as windows-1252, UTF-16 or Shift_JIS.",
        encoding_));
  }
  converter_.reset(converter);
}

bool DecodedFile::readBytes(std::string& bytes, std::size_t count) {
  const std::size_t filled = bytes.size();
  bytes.resize(filled + count);
  const int got = gzread(file_.get(), bytes.data() + filled, static_cast<unsigned>(count));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK) {
    throw Error(formatted("{}: cannot be read: {}.", path_.string(),
                          status == Z_ERRNO ? std::generic_category().message(errno)
                                            : "the compressed data is damaged or cut short"));
  }
  bytes.resize(filled + got);
  return std::cmp_equal(got, count);
}

bool DecodedFile::read(std::string& text, std::size_t bytes) {
  if (!converter_) return readBytes(text, bytes);
  const bool more = readBytes(undecoded_, bytes);
  char* in = undecoded_.data();
  std::size_t inLeft = undecoded_.size();
  std::size_t outLeft = 4 * inLeft;
  text.resize(text.size() + outLeft);
  char* out = text.data() + text.size() - outLeft;
  iconv(static_cast<iconv_t>(converter_.get()), &in, &inLeft, &out, &outLeft);
  // A character may be cut by the end of the bytes, but not by the end of the file.
  if (inLeft > 0 && (errno != EINVAL || !more))
    throw Error(formatted("{} is not text in the encoding {}.", path_.string(), encoding_));
  text.resize(text.size() - outLeft);
  undecoded_.erase(0, undecoded_.size() - inLeft);
  return more;
}

double DecodedFile::fractionRead() const {
  return std::min(static_cast<double>(gzoffset(file_.get())) / static_cast<double>(size_), 1.0);
}

NeedsChoice encodingQuestion(const std::string& place) {
  return {place + ": this is not UTF-8 text. Name its encoding, or save it as UTF-8.",
          "encoding",
          {{"windows-1252", "Western European (windows-1252)"},

           {"windows-1250", "Central European (windows-1250)"},
           {"windows-1251", "Cyrillic (windows-1251)"},
           {"GB18030", "Simplified Chinese (GB18030)"},
           {"CP932", "Japanese (CP932)"},
           {"CP949", "Korean (CP949)"}}};
}

}  // namespace fibra::table
