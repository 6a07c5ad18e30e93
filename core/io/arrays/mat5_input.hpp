#pragma once

#include <zlib.h>

#include <fstream>

#include "fibra/base/job.hpp"
#include "fibra/io/binary/byte_input.hpp"

/// A MAT file of version 5 to 7 is a row of elements, each a tag and its data.
namespace fibra::io {

enum class MatType : std::uint32_t {
  Int8 = 1,
  UInt8 = 2,
  Int16 = 3,
  UInt16 = 4,
  Int32 = 5,
  UInt32 = 6,
  Single = 7,
  Double = 9,
  Int64 = 12,
  UInt64 = 13,
  Matrix = 14,
  Compressed = 15,
  Utf8 = 16,
  Utf16 = 17,
  Utf32 = 18,
};

enum class MatClass : std::uint32_t {
  Cell = 1,
  Struct = 2,
  Object = 3,
  Char = 4,
  Sparse = 5,
  Double = 6,
  UInt64 = 15,
  Opaque = 17,
};

inline constexpr std::size_t kMatHeaderBytes = 128;

/// Where a variable lies in its file.
struct MatVariable {
  std::filesystem::path path;
  std::uint64_t start = 0;
  std::uint64_t bytes = 0;
  bool compressed = false;
  bool bigEndian = false;
};

struct MatElement {
  MatType type = MatType::Double;
  std::uint64_t start = 0;  ///< Of its data.
  std::uint64_t bytes = 0;
  std::uint64_t next = 0;  ///< Where the next element starts.

  /// Fails unless it holds numbers or characters.
  const NumberType& numberType() const;
};

/// The bytes of one variable, inflated if need be.
class MatInput : public ByteInput {
 public:
  MatInput(const MatVariable& variable, const Job& job);
  ~MatInput() override;
  MatInput(const MatInput&) = delete;
  MatInput& operator=(const MatInput&) = delete;

  /// Only forward.
  void moveTo(std::uint64_t position);
  /// Reads the tag at `position`. Fails if the data would pass `end`.
  MatElement elementAt(std::uint64_t position, std::uint64_t end);
  /// Inflates the rest, which tests the checksum.
  void finish();

 private:
  std::size_t read(char* bytes, std::size_t count) override;
  std::size_t readStored(char* bytes, std::size_t count);

  MatVariable variable_;
  const Job& job_;
  std::ifstream file_;
  std::uint64_t storedLeft_;
  std::uint64_t position_ = 0;
  z_stream stream_{};
  std::string buffer_;
  bool ended_ = false;
};

[[noreturn]] void failDamagedMat(std::string_view detail);

}  // namespace fibra::io
