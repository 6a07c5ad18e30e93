#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "fibra/io/binary/stored_array.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

namespace fibra::io {

/// Bytes that are read once, from front to back. Failures throw `BadLine`.
class ByteInput {
 public:
  virtual ~ByteInput() = default;

  /// Fewer at the end.
  std::string take(std::size_t count);
  /// Fails at the end, naming `what` it wanted.
  std::string need(std::size_t count, std::string_view what);
  /// An unsigned little-endian number of up to 8 bytes.
  std::uint64_t whole(std::size_t bytes, std::string_view what);

 private:
  virtual std::size_t read(char* bytes, std::size_t count) = 0;
};

/// A file, plain or gzipped.
class FileBytes : public ByteInput {
 public:
  explicit FileBytes(const std::filesystem::path& path);

 private:
  std::size_t read(char* bytes, std::size_t count) override;

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

/// Up to `count` bytes, gunzipped if need be. None of what is not a regular, readable file.
std::string startOfFile(const std::filesystem::path& path, std::size_t count);

struct NumberType {
  std::string_view code;  ///< As NumPy spells it: "f8".
  const char* name;
  std::size_t bytes;
  /// Converts the numbers that lie `stride` bytes apart.
  void (*convert)(const char* bytes, std::size_t stride, std::span<double> values);
};

/// Null if there is none.
const NumberType* numberType(std::string_view code);

/// How the numbers of an array lie among its bytes.
struct Packing {
  const NumberType* type = nullptr;
  bool bigEndian = false;
  std::size_t parts = 1;  ///< Numbers in each element: 2 if it is complex.
  std::size_t part = 0;   ///< The one that is wanted.
};

void streamNumbers(ByteInput& input, const Packing& packing, std::uint64_t count,
                   const NumberSink& sink);

/// Reverses each `width` bytes.
void swapBytes(std::string& bytes, std::size_t width);

}  // namespace fibra::io
