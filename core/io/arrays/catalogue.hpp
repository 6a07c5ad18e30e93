#pragma once

#include <set>

#include "fibra/io/binary/array_reader.hpp"

namespace fibra::io {

/// The tensors and models in a file of named arrays, of which one is then read.
class Catalogue {
 public:
  /// How likely it is that the user means an entry.
  enum class Rank { NotNumbers, Number, Vector, Tensor, Main };

  struct Entry {
    std::string key;
    std::string description;  ///< "sparse, 180 × 180"
    Rank rank = Rank::Tensor;
    std::vector<const StoredArray*> parts;  ///< Null ones are passed over.
    std::function<void()> read;
  };

  /// Gives the modes of an array their names and labels.
  using Labeller = std::function<Modes(const std::string& name, const Shape&)>;

  Catalogue(ArrayReader& reader, StoredArrays arrays)
      : reader_(reader), arrays_(std::move(arrays)) {}

  ArrayReader& reader() const { return reader_; }
  const StoredArrays& arrays() const { return arrays_; }
  /// Null if there is none.
  const StoredArray* find(const std::string& group, std::string_view member) const;
  const StoredArray& need(const std::string& group, std::string_view member) const;

  void add(Entry entry);
  /// The arrays within this group are then read only when they are asked for by name.
  void demoteMembers(const std::string& group) { demoted_.push_back(group + '/'); }
  /// Adds each array that is not part of an entry. `main` names one that is read without asking.
  void addDenseArrays(const std::string& format, const Labeller& modesFor,
                      std::string_view main = {});

  /// Reads the entry that the options name, or the only likely one. Else throws `NeedsChoice`.
  void readChosen();

 private:
  const Entry& chosen();

  ArrayReader& reader_;
  StoredArrays arrays_;
  std::vector<Entry> entries_;
  std::set<const StoredArray*> taken_;
  std::vector<std::string> demoted_;
};

/// "Problem" of "Problem/A".
std::string groupOf(const std::string& name);

/// Fails if the file has too many.
void addArray(StoredArrays& arrays, StoredArray array);

}  // namespace fibra::io
