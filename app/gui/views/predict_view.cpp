#include <cmath>

#include "fibra/gui/views/list_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/models/entries.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/tensor/ranking.hpp"

namespace fibra::gui {
namespace {

constexpr std::uint64_t kMostCells = 2'000'000;
constexpr std::size_t kMostPredictions = 500;

/// Every cell that lies in all the slices.
std::vector<Cell> cellsIn(Shape shape, const Slices& slices) {
  Cell first(shape.size());
  for (const Slice& slice : slices) {
    first[slice.mode] = slice.index;
    shape[slice.mode] = 1;
  }
  if (cellsOf(shape) > kMostCells) {
    throw Error("That is more than " + formatCount(kMostCells) +
                " cells. Choose a label for another mode, at the right.");
  }
  std::vector<Cell> cells(cellsOf(shape), first);
  for (std::size_t k = 0; k < cells.size(); ++k) {
    for (std::size_t rest = k, n = shape.size(); n-- > 0; rest /= shape[n])
      cells[k][n] += static_cast<Index>(rest % shape[n]);
  }
  return cells;
}

std::vector<Cell> cellsTyped(const Subject& model, const QString& text) {
  std::vector<std::string> texts;
  for (const QString& part : text.split(';')) {
    if (!part.trimmed().isEmpty()) texts.push_back(part.trimmed().toStdString());
  }
  return parseCells(modesOf(model.item), texts);
}

struct Question {
  QString typed;  ///< Cells, which then take the place of the rest.
  Slices slices;
  bool absentOnly = false;
};

List predictions(const Subject& model, const Question& question, const Job& job) {
  const bool typed = !question.typed.isEmpty();
  const std::vector<Cell> cells =
      typed ? cellsTyped(model, question.typed) : cellsIn(model.item.shape, question.slices);
  const std::vector<double> values = predict(model.item, cells, job);
  const TensorPtr data = model.relatives.data ? model.relatives.data->tensor() : nullptr;
  const auto score = [&](std::size_t k) -> double {
    if (typed) return 0;
    return question.absentOnly && data && findEntry(*data, cells[k]) ? NAN : values[k];
  };
  const std::vector<std::size_t> listed = highestOf(cells.size(), kMostPredictions, score, job);
  if (listed.empty()) return {"There is no such cell."};

  QString caption = "What the model expects in " + qt(formatCount(listed.size(), "cell", "cells"));
  if (listed.size() == kMostPredictions && !typed) caption += " where it is highest";
  List list = List::ofCells(caption + '.', model.axes, {"Model"}, 0);
  if (data) list.table.headings << "Data";
  for (const std::size_t k : listed) {
    Numbers::Row row{values[k]};
    if (data) {
      const auto entry = findEntry(*data, cells[k]);
      row.emplace_back(QString());
      if (entry) row.back() = data->values()[*entry];
    }
    list.addCell(model.axes, cells[k], row);
  }
  return list;
}

class PredictView : public ListView {
 public:
  using ListView::ListView;

  std::vector<Control> controls() const override {
    const auto& axes = subject()->axes;
    std::vector<Control> controls;
    if (subject()->relatives.data) controls.push_back(cellsControl());
    QStringList example;
    for (const ModeAxis& axis : axes) example << (axis.mode.length > 0 ? axis.plainLabel(0) : "");
    controls.push_back(field("typed", "Or type cells: " + example.join(", ") + "; …"));
    for (std::size_t n = 0; n < axes.size(); ++n) {
      controls.push_back({.key = keyOf(n),
                          .label = axes[n].title,
                          .options = {},
                          .current = optionOf(n),
                          .sliced = &axes[n],
                          .heading = "PREDICT FOR"});
    }
    return controls;
  }

  QString hint() const override {
    return "Choose a label, or all, for each mode. A blank under Data is an absent cell.";
  }

  Task prepare(const Frame& /*frame*/) override {
    Question question{state()["typed"].toString().trimmed(), {}, cellsControl().current == 1};
    QJsonArray request{question.typed, question.absentOnly};
    for (std::size_t n = 0; n < subject()->axes.size(); ++n) {
      const qint64 option = optionOf(n);
      if (option > 0) question.slices.push_back({n, static_cast<Index>(option - 1)});
      request << option;
      // Kept, so that a click on a row does not narrow the list to that row.
      choose(keyOf(n), option);
    }
    return listing(request, [model = subject(), question](const Job& job) {
      return predictions(*model, question, job);
    });
  }

 private:
  static QString keyOf(std::size_t mode) { return QString("slice %1").arg(mode + 1); }
  Control cellsControl() const { return control("cells", "Cells", {"all", "absent only"}); }

  /// At first the modes take the selection's labels. Of the others, as many are left open
  /// as make a short wait, from the last.
  qint64 optionOf(std::size_t mode) const {
    constexpr std::uint64_t kQuick = 20'000;
    const Shape& shape = subject()->item.shape;
    std::uint64_t open = 1;
    qint64 usual = 0;
    for (std::size_t n = shape.size(); n-- > mode;) {
      const std::optional<Index> selected = selection().indexIn(n);
      const bool whole =
          !selected && (open == 1 || open * shape[n] <= kQuick) && shape[n] <= kMostCells;
      if (whole) open *= shape[n];
      usual = whole ? 0 : qint64{selected.value_or(0)} + 1;
    }
    return chosen(keyOf(mode), qint64{shape[mode]} + 1, usual);
  }
};

}  // namespace

std::unique_ptr<View> makePredictView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<PredictView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
