#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/binsparse_descriptor.hpp"
#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/layouts.hpp"
#include "fibra/io/arrays/stored_labels.hpp"
#include "fibra/io/assembly.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

/// An array of alternating real and imaginary parts, as one of complex numbers.
StoredArray paired(const StoredArray& parts) {
  StoredArray array = parts;
  array.sizes = {parts.count() / 2};
  array.complex = true;
  array.numbers = [&parts](bool imaginary, const NumberSink& sink) {
    std::vector<double> picked;
    parts.numbers(false, [&](std::uint64_t first, std::span<const double> run) {
      const std::size_t skipped = (first + (imaginary ? 1 : 0)) % 2;
      picked.clear();
      for (std::size_t k = skipped; k < run.size(); k += 2) picked.push_back(run[k]);
      sink((first + skipped) / 2, picked);
    });
  };
  return array;
}

/// Each level turns every position of the one above into a run of positions: all the indices of a
/// dense mode, or those that a sparse level lists. The last level's positions are the entries.
class BinsparseGroup {
 public:
  BinsparseGroup(const Catalogue& catalogue, std::string group, const std::string& json)
      : catalogue_(catalogue),
        reader_(catalogue.reader()),
        group_(std::move(group)),
        descriptor_(parseBinsparse(json)) {}

  void read() {
    reader_.report() = {.format = "Binsparse, " + descriptor_.format,
                        .indexBase = descriptor_.indexBase};
    const std::uint64_t count = countEntries();
    Coordinates entries(descriptor_.shape.size());
    entries.values = values(count);
    Modes modes = modesIn(catalogue_, group_, descriptor_.shape);
    const bool dense =
        std::ranges::none_of(descriptor_.levels, &BinsparseDescriptor::Level::sparse);
    const auto& order = descriptor_.modeOrder;
    if (dense && descriptor_.mirrorSign != 0)
      throw BadLine("a dense Binsparse array cannot have a symmetry.");
    const double fill = descriptor_.hasFill ? reader_.number(valueArray("fill_value")) : 0;
    if (dense && (std::ranges::is_sorted(order) || std::ranges::is_sorted(order, std::greater()))) {
      reader_.finishDense(std::move(modes), std::move(entries.values), order.front() != 0);
      return heedFill(fill);
    }

    std::vector<Buffer<Index>> columns = storedIndices();
    for (std::size_t k = 0; k < order.size(); ++k)
      entries.indices[order[k]] = std::move(columns[k]);
    reader_.report().entriesRead = count;
    if (descriptor_.mirrorSign != 0) {
      const bool magnitudes =
          descriptor_.complex && reader_.options().complexPart == ComplexPart::Magnitude;
      mirror(entries, magnitudes ? 1 : descriptor_.mirrorSign, reader_.result().warnings);
    }
    reader_.finishSparse(std::move(modes), std::move(entries), dense ? NAN : fill);
    heedFill(fill);
  }

 private:
  /// In data without a gap, only the fill value says what an absent cell would be.
  void heedFill(double fill) {
    auto& tensor = std::get<TensorPtr>(reader_.result().content);
    if (tensor->isFull()) tensor = withAbsentUnknown(tensor, std::isnan(fill));
  }

  const StoredArray& member(const char* stem, std::size_t mode) const {
    return catalogue_.need(group_, formatted("{}_{}", stem, mode));
  }
  Index storedLength(std::size_t mode) const {
    return descriptor_.shape[descriptor_.modeOrder[mode]];
  }

  StoredArray valueArray(const char* name) const {
    const StoredArray& array = catalogue_.need(group_, name);
    return descriptor_.complex && !array.complex ? paired(array) : array;
  }

  /// From the sizes of the arrays alone, which are checked against one another.
  std::uint64_t countEntries() const {
    std::uint64_t positions = 1;
    std::size_t mode = 0;
    for (const auto& level : descriptor_.levels) {
      if (level.sparse) {
        const StoredArray& indices = member("indices", mode);
        if (indices.kind == StoredArray::Kind::Unreadable) failArray(indices, indices.problem);
        positions = indices.count();
      }
      for (std::size_t k = 0; k < level.modes; ++k, ++mode) {
        if (!level.sparse) positions = saturatedProduct(positions, storedLength(mode));
      }
    }
    if (descriptor_.storedValues.value_or(positions) != positions) {
      throw BadLine(
          formatted("it declares {}, but its shape and indices give {}. The file is damaged.",
                    formatCount(*descriptor_.storedValues, "stored value", "stored values"),
                    formatCount(positions)));
    }
    return positions;
  }

  Buffer<double> values(std::uint64_t count) {
    if (!descriptor_.iso) return reader_.values(valueArray("values"), count);
    reader_.claim(count, sizeof(double), "a list of " + formatCount(count, "entry", "entries"));
    Buffer<double> shared(count, count == 0 ? 0 : reader_.number(valueArray("values")));
    return shared;
  }

  /// Gives each new position the indices of the one that it belongs to.
  void descend(std::vector<Buffer<Index>>& columns, std::uint64_t positions,
               const std::function<std::uint64_t(std::size_t)>& startOf) {
    reader_.check(positions, (columns.size() + 1) * sizeof(Index),
                  "a level of " + formatCount(positions, "position", "positions"));
    for (Buffer<Index>& column : columns) {
      reader_.job().throwIfStopped();
      Buffer<Index> longer(positions);
      for (std::size_t p = 0; p < column.size(); ++p)
        std::fill(longer.data() + startOf(p), longer.data() + startOf(p + 1), column[p]);
      column = std::move(longer);
    }
  }

  /// For each of the levels' modes.
  std::vector<Buffer<Index>> storedIndices() {
    std::vector<Buffer<Index>> columns;
    std::uint64_t positions = 1;
    for (const auto& level : descriptor_.levels) {
      const std::size_t first = columns.size();
      if (level.sparse) {
        const std::uint64_t listed = member("indices", first).count();
        if (first > 0) {
          const StoredArray& pointers = member("pointers_to", first);
          const auto offsets = readOffsets(reader_, pointers, positions, descriptor_.indexBase);
          if (offsets.back() != listed) failArray(pointers, "does not end where the indices do.");
          descend(columns, listed, [&](std::size_t p) { return offsets[p]; });
        }
        positions = listed;
      }
      for (std::size_t mode = first; mode < first + level.modes; ++mode) {
        if (level.sparse) {
          columns.push_back(
              reader_.indices(member("indices", mode), descriptor_.indexBase, positions));
          continue;
        }
        const Index length = storedLength(mode);
        positions = saturatedProduct(positions, length);
        descend(columns, positions, [&](std::size_t p) { return p * length; });
        Buffer<Index>& column = columns.emplace_back(positions);
        for (std::uint64_t p = 0; p < positions; ++p) column[p] = static_cast<Index>(p % length);
      }
    }
    return columns;
  }

  const Catalogue& catalogue_;
  ArrayReader& reader_;
  std::string group_;
  BinsparseDescriptor descriptor_;
};

std::string describe(const std::string& json) {
  try {
    const BinsparseDescriptor descriptor = parseBinsparse(json);
    return formatted("Binsparse {}, {}", descriptor.format, formatShape(descriptor.shape));
  } catch (const BadLine&) {
    return "Binsparse";  // The cause is told if it is chosen.
  }
}

}  // namespace

void catalogueBinsparse(Catalogue& catalogue) {
  for (const auto& [name, group] : catalogue.arrays()) {
    const auto json = group.textAttributes.find("binsparse");
    if (json == group.textAttributes.end()) continue;
    std::vector parts{catalogue.find(name, "values"), catalogue.find(name, "fill_value")};
    for (std::size_t n = 0; n < kMaxOrder; ++n) {
      parts.push_back(catalogue.find(name, formatted("indices_{}", n)));
      parts.push_back(catalogue.find(name, formatted("pointers_to_{}", n)));
    }
    catalogue.add(
        {name, describe(json->second), Catalogue::Rank::Tensor, parts,
         [&catalogue, &name, json] { BinsparseGroup(catalogue, name, json->second).read(); }});
  }
}

}  // namespace fibra::io
