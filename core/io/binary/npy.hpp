#pragma once

#include "fibra/io/binary/byte_input.hpp"
#include "fibra/io/read.hpp"

/// NumPy's .npy: one dense array.
namespace fibra::io {

/// Whether a regular file, plain or gzipped, starts as one.
bool isNpy(const std::filesystem::path& path);
ReadResult readNpy(const std::filesystem::path& path, const ReadOptions& options, const Job& job);

using ByteOpener = std::function<std::unique_ptr<ByteInput>()>;

/// The array whose bytes `open` gives. Reading it calls `onSurplus` if more bytes follow.
StoredArray describeNpy(const ByteOpener& open, const std::function<void()>& onSurplus);

/// In FP64, with `fill` in the absent cells.
void writeNpy(const SparseTensor& tensor, const std::filesystem::path& path, const Job& job,
              double fill = 0);

}  // namespace fibra::io
