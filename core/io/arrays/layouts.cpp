#include "fibra/io/arrays/layouts.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {

Buffer<std::uint64_t> readOffsets(ArrayReader& reader, const StoredArray& array,
                                  std::uint64_t count, unsigned base) {
  if (array.kind == StoredArray::Kind::Numbers &&
      (count == UINT64_MAX || array.count() != count + 1)) {
    failArray(array,
              formatted("has {}, but the shape needs {} and one more.",
                        formatCount(array.count(), "offset", "offsets"), formatCount(count)));
  }
  Buffer<std::uint64_t> offsets = reader.wholes(array);
  const std::uint64_t first = offsets.front();
  if ((first != 0 && first != base) || !std::ranges::is_sorted(offsets))
    failArray(array, "must start at 0 and never fall. The file is damaged.");
  for (std::uint64_t& offset : offsets) offset -= first;
  return offsets;
}

Buffer<Index> runNumbers(std::span<const std::uint64_t> offsets) {
  Buffer<Index> numbers(offsets.back());
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k)
    std::fill(numbers.data() + offsets[k], numbers.data() + offsets[k + 1], static_cast<Index>(k));
  return numbers;
}

Coordinates readCompressed(ArrayReader& reader, const CompressedMatrix& matrix,
                           const Shape& shape) {
  if (shape.size() != 2) failArray(matrix.offsets, "is of a matrix, but the shape is not.");
  const std::size_t major = matrix.byColumns ? 1 : 0;
  const Buffer<std::uint64_t> offsets = readOffsets(reader, matrix.offsets, shape[major]);
  reader.check(offsets.back(), 2 * sizeof(Index) + sizeof(double),
               "a matrix of " + formatCount(offsets.back(), "entry", "entries"));
  Coordinates entries(2);
  entries.values = reader.values(matrix.values, offsets.back());
  entries.indices[1 - major] = reader.indices(matrix.indices, 0, offsets.back());
  entries.indices[major] = runNumbers(offsets);
  return entries;
}

std::string describeSparse(ArrayReader& reader, const StoredArray& shape) {
  try {
    return "sparse, " + formatShape(reader.shapeIn(shape));
  } catch (const BadLine&) {
    return "sparse";  // The cause is told if it is chosen.
  }
}

void addModel(Catalogue& catalogue, const std::string& group, const StoredArray* weights,
              const std::function<std::string(std::size_t)>& factorName, const std::string& format,
              const Catalogue::Labeller& modesFor) {
  if (weights == nullptr) return;
  std::vector<const StoredArray*> factors;
  Sizes lengths;
  while (const StoredArray* factor = catalogue.find(group, factorName(factors.size()))) {
    factors.push_back(factor);
    lengths.push_back(factor->sizes.empty() ? 1 : factor->sizes.front());
  }
  if (factors.empty()) return;
  std::vector<const StoredArray*> parts = factors;
  parts.push_back(weights);
  catalogue.add({group, formatted("model of rank {}, {}", weights->count(), formatSizes(lengths)),
                 Catalogue::Rank::Tensor, parts, [=, &reader = catalogue.reader()] {
                   reader.report().format = format;
                   reader.finishModel(modesFor(group, shapeOf(StoredArray{.sizes = lengths})),
                                      *weights, factors);
                 }});
}

}  // namespace fibra::io
