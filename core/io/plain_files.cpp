#include "fibra/base/trace.hpp"
#include "fibra/io/binary/npy.hpp"
#include "fibra/io/formats.hpp"
#include "fibra/io/labels/distinct_labels.hpp"

namespace fibra {
namespace {

ReadResult readByContent(const std::filesystem::path& path, const ReadOptions& options,
                         const Job& job) {
  if (io::isNpy(path)) return io::readNpy(path, options, job);
  if (io::isBinaryTensor(path)) return io::readBinaryTensor(path, options, job);
  io::refuseForeignBinary(path);
  io::TextInput input(path);
  io::refuseForeignText(input);
  if (io::isMatrixMarket(input)) return io::readMatrixMarket(input, options, job);
  if (io::isTensorToolbox(input)) return io::readTensorToolbox(input, options, job);
  if (io::isSplattModel(path)) return io::readSplattModel(path, job);
  if (io::isDlmc(input)) return io::readDlmc(input, job);
  return io::readFrostt(input, options, job);
}

}  // namespace

ReadResult io::readPlainFile(const std::filesystem::path& path, const ReadOptions& options,
                             const Job& job) {
  std::error_code noSize;
  const std::uintmax_t bytes = std::filesystem::file_size(path, noSize);
  const TraceScope scope(job.trace, {.name = "Read file", .bytes = noSize ? 0 : bytes});
  ReadResult result = readByContent(path, options, job);
  io::makeLabelsDistinct(result);
  return result;
}

}  // namespace fibra
