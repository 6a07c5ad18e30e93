#include <cstring>

#include "fibra/io/arrays/hdf5_values.hpp"

namespace fibra::io {
namespace {

/// Guarded by the HDF5 lock.
std::uint64_t leastBytes = 0;

/// A control byte below 32 is followed by that many literal bytes and one more. Any other repeats
/// earlier output: its top 3 bits give the length, and the rest starts the distance.
/// With `output` null, this only measures. Returns 0 for damaged input.
std::size_t expand(std::span<const unsigned char> input, unsigned char* output) {
  std::size_t size = 0;
  for (std::size_t at = 0; at < input.size();) {
    const std::size_t control = input[at++];
    std::size_t length = control >> 5;
    if (length == 0) {
      if (control >= input.size() - at) return 0;
      if (output != nullptr) std::memcpy(output + size, &input[at], control + 1);
      at += control + 1;
      size += control + 1;
      continue;
    }
    if (input.size() - at < (length == 7 ? 2U : 1U)) return 0;
    if (length == 7) length += input[at++];
    const std::size_t distance = ((control & 31) << 8) + input[at++] + 1;
    if (distance > size) return 0;
    for (std::size_t k = size; output != nullptr && k < size + length + 2; ++k)
      output[k] = output[k - distance];
    size += length + 2;
  }
  return size;
}

std::size_t decode(unsigned /*flags*/, std::size_t /*parameterCount*/,
                   const unsigned* /*parameters*/, std::size_t bytes, std::size_t* capacity,
                   void** buffer) {
  const std::span input(static_cast<const unsigned char*>(*buffer), bytes);
  const std::size_t size = expand(input, nullptr);
  void* output = size == 0 || size < leastBytes ? nullptr : H5allocate_memory(size, false);
  if (output == nullptr) return 0;
  expand(input, static_cast<unsigned char*>(output));
  H5free_memory(*buffer);
  *buffer = output;
  *capacity = size;
  return size;
}

}  // namespace

void expectLzfChunks(std::uint64_t bytes) { leastBytes = bytes; }

void registerLzfFilter() {
  static constexpr H5Z_class2_t kFilter{.version = H5Z_CLASS_T_VERS,
                                        .id = 32000,
                                        .encoder_present = 0,
                                        .decoder_present = 1,
                                        .name = "lzf",
                                        .can_apply = nullptr,
                                        .set_local = nullptr,
                                        .filter = decode};
  checkHdf5(H5Zregister(&kFilter));
}

}  // namespace fibra::io
