#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "fibra/tensor/interleaving.hpp"
#include "fibra/tensor/mode.hpp"

/// BLCO (Nguyen et al., ICS 2022): one sorted copy of a tensor that serves every mode.
namespace fibra::gpu {

/// A position's bits, interleaved. Limb 0 is the lowest.
using Key = std::array<std::uint64_t, 4>;

/// Where each bit of each index goes. Sorting by key gives locality in every mode. A key's low bits
/// are stored with the entry, as a word with one field for each mode; its high bits name a block,
/// which stores them once, as a base for each mode.
class BlcoLayout {
 public:
  struct Field {
    std::uint32_t shift = 0;
    std::uint32_t mask = 0;  ///< Applied after the shift.
  };

  /// For up to eight modes. Fewer than 64 `wordBits` give a small tensor many blocks.
  explicit BlcoLayout(const Shape& shape, unsigned wordBits = 64);

  std::size_t order() const { return fields_.size(); }
  unsigned keyBits() const { return static_cast<unsigned>(sources_.size()); }
  unsigned wordBits() const { return wordBits_; }
  bool hasBlocks() const { return keyBits() > wordBits_; }
  Field field(std::size_t mode) const { return fields_[mode]; }
  /// The most blocks that so many entries can lie in.
  std::uint64_t mostBlocks(std::uint64_t entries) const;

  /// Sets the bits that `index` gives to the key, of which only the used limbs need be there.
  void addToKey(std::size_t mode, Index index, std::span<std::uint64_t> key) const {
    for (std::size_t table = 4 * mode; index != 0; ++table, index >>= 8) {
      const Key& bits = keyOfByte_[table][index & 0xff];
      for (std::size_t limb = 0; limb < key.size(); ++limb) key[limb] |= bits[limb];
    }
  }
  std::uint64_t wordOf(std::span<const std::uint64_t> key) const {
    std::uint64_t word = 0;
    for (unsigned byte = 0; byte < 8; ++byte) word |= wordOfByte_[byte][key[0] >> 8 * byte & 0xff];
    return word;
  }
  bool sameBlock(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b) const;
  void baseOf(std::span<const std::uint64_t> key, std::span<Index> base) const;

 private:
  unsigned wordBits_;
  std::uint64_t wordMask_;
  std::vector<IndexBit> sources_;  ///< For each bit of the key.
  std::vector<Field> fields_;
  std::vector<std::array<Key, 256>> keyOfByte_;             ///< Four tables for each mode.
  std::vector<std::array<std::uint64_t, 256>> wordOfByte_;  ///< For each byte of limb 0.
};

}  // namespace fibra::gpu
