#include "fibra/io/arrays/mat5_input.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

constexpr std::size_t kBufferBytes = 1 << 16;

}  // namespace

const NumberType& MatElement::numberType() const {
  static constexpr std::array kCodes{"", "i1", "u1", "i2", "u2", "i4", "u4", "f4", "",  "f8",
                                     "", "",   "i8", "u8", "",   "",   "u1", "u2", "u4"};
  const auto code = static_cast<std::size_t>(type);
  const NumberType* found = code < kCodes.size() ? io::numberType(kCodes[code]) : nullptr;
  if (found == nullptr) failDamagedMat("an array's data is of no known type");
  return *found;
}

MatInput::MatInput(const MatVariable& variable, const Job& job)
    : variable_(variable),
      job_(job),
      file_(variable.path, std::ios::binary),
      storedLeft_(variable.bytes) {
  file_.seekg(static_cast<std::streamoff>(variable.start));
  if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
}

MatInput::~MatInput() { inflateEnd(&stream_); }

std::size_t MatInput::readStored(char* bytes, std::size_t count) {
  file_.read(bytes, static_cast<std::streamsize>(std::min<std::uint64_t>(count, storedLeft_)));
  storedLeft_ -= file_.gcount();
  return file_.gcount();
}

std::size_t MatInput::read(char* bytes, std::size_t count) {
  job_.throwIfStopped();
  if (variable_.compressed) {
    stream_.next_out = reinterpret_cast<Bytef*>(bytes);
    stream_.avail_out = static_cast<uInt>(count);
    while (stream_.avail_out > 0 && !ended_) {
      if (stream_.avail_in == 0) {
        buffer_.resize(kBufferBytes);
        stream_.next_in = reinterpret_cast<Bytef*>(buffer_.data());
        stream_.avail_in = static_cast<uInt>(readStored(buffer_.data(), kBufferBytes));
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      // Some releases of MATLAB leave out the checksum, and the data then just runs out.
      ended_ = status == Z_STREAM_END || status == Z_BUF_ERROR;
      if (!ended_ && status != Z_OK) failDamagedMat("its compressed data is corrupt");
    }
    count -= stream_.avail_out;
  } else {
    count = readStored(bytes, count);
  }
  position_ += count;
  return count;
}

void MatInput::moveTo(std::uint64_t position) {
  if (position < position_) failDamagedMat("its elements overlap");
  if (!variable_.compressed && position - position_ > kBufferBytes) {
    const std::uint64_t step = std::min(position - position_, storedLeft_);
    file_.seekg(static_cast<std::streamoff>(step), std::ios::cur);
    storedLeft_ -= step;
    position_ += step;
  }
  while (position_ < position)
    need(std::min<std::uint64_t>(position - position_, kBufferBytes), "the end of a variable");
}

MatElement MatInput::elementAt(std::uint64_t position, std::uint64_t end) {
  moveTo(position);
  const auto word = [&] {
    std::string bytes = need(4, "the end of a variable");
    if (variable_.bigEndian) swapBytes(bytes, 4);
    std::uint32_t number = 0;
    std::memcpy(&number, bytes.data(), 4);
    return number;
  };
  const std::uint32_t first = word();
  // Up to 4 bytes of data share the 8 of a tag, whose first word then has both type and length.
  const bool small = first >> 16 != 0;
  MatElement element{static_cast<MatType>(first & 0xFFFF), position + (small ? 4 : 8),
                     small ? first >> 16 : word()};
  element.next = small ? position + 8 : element.start + (element.bytes + 7) / 8 * 8;
  if (element.start + element.bytes > std::min(end, element.next))
    failDamagedMat("an element is longer than what holds it");
  return element;
}

void MatInput::finish() {
  while (variable_.compressed && !ended_) take(kBufferBytes);
}

void failDamagedMat(std::string_view detail) {
  throw BadLine(formatted("the MAT file is damaged or cut short: {}.", detail));
}

}  // namespace fibra::io
