#include "fibra/findings/scores.hpp"

#include <algorithm>
#include <cmath>

namespace fibra {

Scores::Scores(ModelPtr of, std::size_t along)
    : model(std::move(of)), mode(along), sizes(model->factors[mode].columns(), 1) {
  if (model->kind().sharesComponents) std::ranges::copy(model->partValues()[0], sizes.begin());
}

std::vector<Index> Scores::peakOf(std::size_t component) const {
  std::vector<Index> cell;
  for (const Matrix& factor : model->factors) {
    Index& peak = cell.emplace_back();
    for (Index i = 0; i < factor.rows(); ++i) {
      if (std::abs(factor(i, component)) > std::abs(factor(peak, component))) peak = i;
    }
  }
  return cell;
}

Scores Scores::atPeaks() const {
  if (!model->kind().sharesComponents)
    throw Error("Fmax is for a model whose modes share their components, such as CP.");
  Scores peaks = *this;
  for (std::size_t r = 0; r < columns(); ++r) {
    const std::vector<Index> cell = peakOf(r);
    for (std::size_t n = 0; n < cell.size(); ++n)
      peaks.sizes[r] *= n == mode ? 1 : model->factors[n](cell[n], r);
  }
  return peaks;
}

Table labelTable(const Modes& modes, std::size_t mode, const AttributeList& attributes,
                 std::span<const std::string> taken) {
  Table table{modes[mode].length};
  table.addLabels(modes[mode], mode, [](std::size_t row) { return static_cast<Index>(row); });
  table.columns[0].key = "label";
  table.place = [mode](std::size_t row) { return Slices{{mode, static_cast<Index>(row)}}; };
  for (const AttributePtr& each : attributes) {
    const auto at = [each](std::size_t row) -> Datum {
      const auto label = static_cast<Index>(row);
      if (!each->isKnown(label)) return {};
      return each->isNumber() ? Datum(each->numbers[label]) : Datum(each->text(label));
    };
    table.add({each->name + (std::ranges::count(taken, each->name) > 0 ? " (attribute)" : ""),
               each->name, each->isNumber() ? Column::Type::Exact : Column::Type::Label, at,
               [each](std::size_t row) { return each->rank(static_cast<Index>(row)); }});
  }
  return table;
}

Table scoreTable(const Scores& scores, const AttributeList& attributes,
                 std::span<const std::string> titles) {
  Table table = labelTable(scores.model->modes, scores.mode, attributes, titles);
  const auto shared = std::make_shared<const Scores>(scores);
  for (std::size_t r = 0; r < scores.columns(); ++r)
    table.add({titles[r], titles[r], Column::Type::Real,
               [shared, r](std::size_t row) { return (*shared)(row, r); }});
  return table;
}

}  // namespace fibra
