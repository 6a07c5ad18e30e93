#include <algorithm>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/stored_labels.hpp"
#include "fibra/io/text/unicode.hpp"

// Beside `data`, a DataSet has cells with a row for each mode: `include` lists the indices that
// count, and `label` and `axisscale` have the labels in their first column and a name in the
// second.
namespace fibra::io {
namespace {

using Kind = StoredArray::Kind;

class DataSetObject {
 public:
  DataSetObject(const Catalogue& catalogue, const std::string& group, const StoredArray& data,
                const StoredArray& include)
      : catalogue_(catalogue),
        reader_(catalogue.reader()),
        group_(group),
        data_(data),
        include_(include),
        shape_(shapeOf(data)) {}

  void read() {
    Modes modes;
    std::vector<Buffer<Index>> kept;
    for (std::size_t n = 0; n < shape_.size(); ++n) {
      kept.push_back(included(n));
      modes.push_back(modeOf(n, kept[n]));
      if (kept[n].size() == shape_[n]) continue;
      reader_.warn(formatted("The DataSet excludes {} of {}, which {} left out.",
                             formatCount(shape_[n] - kept[n].size(), "index", "indices"),
                             modes[n].title(n), shape_[n] - kept[n].size() == 1 ? "was" : "were"));
    }
    // The cells that stay keep their order, so they can move forward in place.
    Buffer<double> values = reader_.values(data_);
    const std::uint64_t cells = cellsOf(shapeOf(modes));
    for (std::uint64_t cell = 0; cell < cells; ++cell) {
      std::uint64_t source = 0;
      for (std::uint64_t n = 0, rest = cell, step = 1; n < kept.size();
           rest /= kept[n].size(), step *= shape_[n], ++n)
        source += kept[n][rest % kept[n].size()] * step;
      values[cell] = values[source];
    }
    values.resize(cells);
    reader_.report().format = "MATLAB, DataSet";
    reader_.finishDense(std::move(modes), std::move(values), true);
  }

 private:
  /// Null where the cell has no such element, or an empty one.
  const StoredArray* element(const char* field, std::size_t mode, std::size_t column) const {
    const StoredArray* cell = catalogue_.find(group_, field);
    if (cell == nullptr || cell->sizes.size() < 2 || mode >= cell->sizes[0] ||
        column >= cell->sizes[1])
      return nullptr;
    const StoredArray* found =
        catalogue_.find(cell->name, std::to_string(column * cell->sizes[0] + mode + 1));
    return found != nullptr && found->count() > 0 ? found : nullptr;
  }

  Buffer<Index> included(std::size_t mode) {
    const StoredArray* listed = catalogue_.find(include_.name, std::to_string(mode + 1));
    if (listed == nullptr) {
      reader_.claim(shape_[mode], sizeof(Index), "the indices of " + data_.name);
      Buffer<Index> all(shape_[mode]);
      std::iota(all.begin(), all.end(), 0);
      return all;
    }
    Buffer<Index> indices = reader_.indices(*listed, 1);
    std::ranges::sort(indices);
    indices.erase(std::ranges::unique(indices).begin(), indices.end());
    if (!indices.empty() && indices.back() >= shape_[mode])
      failArray(*listed, "lists an index that the data does not have.");
    return indices;
  }

  Mode modeOf(std::size_t n, std::span<const Index> kept) {
    Mode whole{shape_[n]};
    const StoredArray* texts = element("label", n, 0);
    if (texts != nullptr && texts->count() == shape_[n]) attachLabels(reader_, whole, texts);
    const StoredArray* scale = element("axisscale", n, 0);
    const bool scaled = !whole.labels && scale != nullptr && scale->kind == Kind::Numbers &&
                        scale->count() == shape_[n];
    const Buffer<double> ticks = scaled ? reader_.values(*scale) : Buffer<double>();

    Mode mode{static_cast<Index>(kept.size())};
    const StoredArray* name = element(scaled ? "axisscale" : "label", n, 1);
    if (name != nullptr && name->kind == Kind::Texts && name->count() == 1)
      mode.name = asUtf8(reader_.texts(*name).at(0));
    if (!whole.labels && !scaled && kept.size() == shape_[n]) return mode;
    // Without labels, the numbers that the indices had tell which they are.
    std::vector<std::string> labels;
    for (const Index index : kept) {
      labels.push_back(whole.labels ? (*whole.labels)[index]
                       : scaled     ? formatted("{}", ticks[index])
                                    : std::to_string(index + 1));
    }
    mode.labels = std::make_shared<const std::vector<std::string>>(std::move(labels));
    return mode;
  }

  const Catalogue& catalogue_;
  ArrayReader& reader_;
  const std::string& group_;
  const StoredArray& data_;
  const StoredArray& include_;
  Shape shape_;
};

}  // namespace

void catalogueDataSetObjects(Catalogue& catalogue) {
  for (const auto& [name, group] : catalogue.arrays()) {
    const StoredArray* data = catalogue.find(name, "data");
    const StoredArray* include = catalogue.find(name, "include");
    if (include == nullptr) include = catalogue.find(name, "includ");  // Its name at first.
    if (name.empty() || data == nullptr || data->kind != Kind::Numbers || include == nullptr ||
        include->kind != Kind::Group || catalogue.find(name, "axisscale") == nullptr)
      continue;
    catalogue.add({name,
                   "DataSet, " + formatSizes(data->sizes),
                   Catalogue::Rank::Tensor,
                   {},
                   [&catalogue, &name, data, include] {
                     DataSetObject(catalogue, name, *data, *include).read();
                   }});
    catalogue.demoteMembers(name);
  }
}

}  // namespace fibra::io
