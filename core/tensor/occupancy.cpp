#include "fibra/tensor/occupancy.hpp"

#include <algorithm>
#include <numeric>

namespace fibra {

std::vector<Index> usedIndices(const SparseTensor& tensor, std::size_t mode) {
  std::vector<Index> used;
  if (tensor.isFull()) {
    used.resize(tensor.length(mode));
    std::iota(used.begin(), used.end(), 0);
  } else if (tensor.length(mode) / 32 > tensor.entryCount()) {
    used.assign(tensor.indices(mode).begin(), tensor.indices(mode).end());
    std::ranges::sort(used);
    used.erase(std::ranges::unique(used).begin(), used.end());
  } else {
    std::vector<bool> seen(tensor.length(mode));
    for (const Index index : tensor.indices(mode)) seen[index] = true;
    for (Index index = 0; index < seen.size(); ++index) {
      if (seen[index]) used.push_back(index);
    }
  }
  return used;
}

}  // namespace fibra
