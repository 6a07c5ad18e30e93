#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/mode.hpp"

namespace HighFive {  // NOLINT(readability-identifier-naming)
class File;
}

namespace fibra::io {

/// HDF5 refused a call. When reading, the file is damaged or is not what was expected.
class Hdf5Error : public Error {
 public:
  using Error::Error;
};

/// An HDF5 file in the 1.10 format, whose datasets are all chunked and carry Fletcher32 checksums.
/// Its calls are made under the lock of hdf5_lock.hpp. Objects are named by
/// their path in the file, and groups are made as needed.
class Hdf5File {
 public:
  enum class Access { Read, Create };
  using Sizes = std::vector<std::size_t>;

  static bool isHdf5(const std::filesystem::path& path);

  Hdf5File(const std::filesystem::path& path, Access access);
  ~Hdf5File();
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// The absolute path, if that still names the file that was opened for reading.
  std::optional<std::filesystem::path> currentPath() const;
  /// Of a file that is being read: whether it has been overwritten in place, so that reads fail.
  bool wasOverwritten() const;
  /// Throws where damage hides the answer.
  bool has(const std::string& name) const;

  /// A row-major array of one or two dimensions.
  void writeReals(const std::string& name, std::span<const double> values, const Sizes& sizes,
                  const Job& job);
  /// Stored in unsigned integers of `bits` bits.
  void writeIndices(const std::string& name, std::span<const Index> values, int bits,
                    const Job& job);
  /// Both make a dataset of one dimension, which `writeRange` then fills.
  void createReals(const std::string& name, std::size_t count);
  void createIndices(const std::string& name, std::size_t count, int bits);
  void writeRange(const std::string& name, std::size_t first, std::span<const double> values);
  void writeRange(const std::string& name, std::size_t first, std::span<const Index> values);
  /// As fixed-length UTF-8 strings: the checksum would not cover variable-length ones.
  void writeStrings(const std::string& name, std::span<const std::string> strings);
  void writeBytes(const std::string& name, std::string_view bytes, const Job& job);
  void writeAttribute(const std::string& group, const std::string& name, const std::string& text);
  void writeAttribute(const std::string& group, const std::string& name, std::int64_t number);
  /// Copies a group with all that it holds, without decoding it, and without attributes: no
  /// checksum covers those of variable length, and HDF5 never returns from a damaged one.
  void copy(const Hdf5File& source, const std::string& from, const std::string& to);
  /// Writes out all that is buffered. Closing would do so too, but could not report a failure.
  void flush();

  /// The length of a dataset's first dimension.
  std::size_t rows(const std::string& name) const;
  /// These throw unless the dataset has the sizes that are expected.
  void checkSizes(const std::string& name, const Sizes& sizes) const;
  void readReals(const std::string& name, std::span<double> values, const Sizes& sizes) const;
  void readIndices(const std::string& name, std::span<Index> values) const;
  /// Of a dataset of one dimension. Only the chunks that hold the range are read.
  void readRange(const std::string& name, std::size_t first, std::span<double> values) const;
  void readRange(const std::string& name, std::size_t first, std::span<Index> values) const;
  std::vector<std::string> readStrings(const std::string& name, std::size_t count) const;
  std::string readBytes(const std::string& name, std::size_t count) const;
  std::optional<std::int64_t> numberAttribute(const std::string& group,
                                              const std::string& name) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path absolute_;
  std::filesystem::file_time_type modified_;
  std::uintmax_t size_ = 0;
  std::unique_ptr<HighFive::File> file_;
};

}  // namespace fibra::io
