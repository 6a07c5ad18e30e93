#pragma once

#include <optional>

#include "fibra/io/binary/stored_array.hpp"
#include "fibra/io/read.hpp"

namespace fibra::io {

/// Reads the arrays of one binary file into a tensor or a model. It weighs every size that the file
/// claims before it allocates, reports progress and heeds Stop. Failures throw `BadLine`.
class ArrayReader {
 public:
  ArrayReader(const std::filesystem::path& path, const ReadOptions& options, const Job& job);

  const std::filesystem::path& path() const { return path_; }
  const ReadOptions& options() const { return options_; }
  const Job& job() const { return job_; }
  ReadResult& result() { return result_; }
  ReadReport& report() { return result_.report; }
  /// Each text is kept once.
  void warn(const std::string& text);

  /// How many numbers will be read in all, for the progress.
  void expect(std::uint64_t numbers) {
    expected_ = numbers;
    done_ = 0;
  }
  void advance(std::uint64_t numbers);
  /// Fails if so much, with all that was claimed before, exceeds the memory or is far more than a
  /// file of this size can hold. `what` names it: "3 × 4 cells".
  void check(std::uint64_t count, std::uint64_t bytesEach, std::string_view what) const;
  /// Checks that so much memory is free, and counts it as taken.
  void claim(std::uint64_t count, std::uint64_t bytesEach, std::string_view what);
  /// Claims memory for numbers that the file must list, each in at least a byte before compression.
  void claimListed(std::uint64_t count, std::uint64_t bytesEach, std::string_view what);

  /// These give the first `count` numbers, or all. Of complex ones, the part that the options name.
  Buffer<double> values(const StoredArray& array, std::optional<std::uint64_t> count = {});
  /// Whole numbers, less `base`.
  Buffer<Index> indices(const StoredArray& array, unsigned base = 0,
                        std::optional<std::uint64_t> count = {});
  Buffer<std::uint64_t> wholes(const StoredArray& array);
  /// From a matrix of indices, whose axis `modeAxis` runs over the modes.
  std::vector<Buffer<Index>> indexColumns(const StoredArray& array, std::size_t modeAxis,
                                          std::size_t order, unsigned base);
  /// From an array that lists the modes' lengths.
  Shape shapeIn(const StoredArray& array);
  /// The only number of an array.
  double number(const StoredArray& array);
  /// As they are stored: they may be long, and not UTF-8.
  std::vector<std::string> texts(const StoredArray& array);

  /// These make the result. `fill` is the value of the cells without an entry: NaN if unknown.
  void finishSparse(Modes modes, Coordinates entries, double fill = 0);
  void finishDense(Modes modes, Buffer<double> values, bool firstModeFastest);
  void finishModel(Modes modes, const StoredArray& weights,
                   std::span<const StoredArray* const> factors);

 private:
  /// Claims the memory for `count` of the array's numbers, or for all, and returns how many.
  std::uint64_t admit(const StoredArray& array, std::optional<std::uint64_t> count,
                      std::uint64_t bytesEach);
  /// Hands on the first `count` numbers.
  void stream(const StoredArray& array, bool imaginary, std::uint64_t count,
              const NumberSink& sink);

  const std::filesystem::path& path_;
  const ReadOptions& options_;
  const Job& job_;
  ReadResult result_;
  std::uint64_t fileBytes_;
  std::uint64_t memory_;
  std::uint64_t claimed_ = 0;
  std::uint64_t expected_ = 0;
  std::uint64_t done_ = 0;
};

/// Runs `read`, and puts the file's name before its errors.
ReadResult readArrays(const std::filesystem::path& path, const ReadOptions& options, const Job& job,
                      const std::function<void(ArrayReader&)>& read);

/// Fails unless a tensor can have these lengths.
Shape checkedShape(std::span<const double> lengths);
/// A single number is a vector of one.
Shape shapeOf(const StoredArray& array);
using fibra::shapeOf;

/// "3 × 4"
std::string formatSizes(const Sizes& sizes);
/// Throws `BadLine`, with the array's name before `problem`.
[[noreturn]] void failArray(const StoredArray& array, std::string_view problem);

}  // namespace fibra::io
