#include "fibra/gpu/blco/layout.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace fibra::gpu {

BlcoLayout::BlcoLayout(const Shape& shape, unsigned wordBits)
    : wordBits_(wordBits),
      wordMask_(wordBits == 64 ? ~0ULL : (1ULL << wordBits) - 1),
      sources_(interleavedBits(shape)),
      fields_(shape.size()),
      keyOfByte_(4 * shape.size()),
      wordOfByte_(8) {
  const unsigned bitsInWord = std::min(keyBits(), wordBits_);
  for (unsigned k = 0; k < bitsInWord; ++k) fields_[sources_[k].mode].mask |= 1U << sources_[k].bit;
  unsigned shift = 0;
  for (Field& field : fields_) {
    if (field.mask != 0) field.shift = shift;  // An empty field must not shift by 64.
    shift += std::popcount(field.mask);
  }

  for (unsigned k = 0; k < keyBits(); ++k) {
    const auto [mode, bit] = sources_[k];
    for (unsigned byte = 0; byte < 256; ++byte) {
      if ((byte >> bit % 8 & 1) != 0)
        keyOfByte_[4 * mode + bit / 8][byte][k / 64] |= 1ULL << k % 64;
      if (k < bitsInWord && (byte >> k % 8 & 1) != 0) {
        wordOfByte_[k / 8][byte] |= 1ULL << (fields_[mode].shift + bit);
      }
    }
  }
}

std::uint64_t BlcoLayout::mostBlocks(std::uint64_t entries) const {
  const unsigned blockBits = hasBlocks() ? keyBits() - wordBits_ : 0;
  return blockBits >= 64 ? entries : std::min(entries, std::uint64_t{1} << blockBits);
}

bool BlcoLayout::sameBlock(std::span<const std::uint64_t> a,
                           std::span<const std::uint64_t> b) const {
  return ((a[0] ^ b[0]) & ~wordMask_) == 0 && std::ranges::equal(a.subspan(1), b.subspan(1));
}

void BlcoLayout::baseOf(std::span<const std::uint64_t> key, std::span<Index> base) const {
  std::ranges::fill(base, 0);
  for (std::size_t limb = 0; limb < key.size(); ++limb) {
    std::uint64_t bits = limb == 0 ? key[0] & ~wordMask_ : key[limb];
    for (; bits != 0; bits &= bits - 1) {
      const IndexBit source = sources_[64 * limb + std::countr_zero(bits)];
      base[source.mode] |= 1U << source.bit;
    }
  }
}

}  // namespace fibra::gpu
