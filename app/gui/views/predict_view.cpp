#include "fibra/gui/views/list_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/models/tables.hpp"
#include "fibra/operations/models/cells.hpp"

namespace fibra::gui {
namespace {

std::vector<Cell> cellsTyped(const Subject& model, const QString& text) {
  std::vector<std::string> texts;
  for (const QString& part : text.split(';')) {
    if (!part.trimmed().isEmpty()) texts.push_back(part.trimmed().toStdString());
  }
  return parseCells(model.item.modes(), texts);
}

struct Question {
  QString typed;  ///< Cells, which then take the place of the rest.
  Slices slices;
  bool absentOnly = false;
};

Table predictions(const Subject& model, const Question& question, const Job& job) {
  const TensorPtr data = model.relatives.data ? model.relatives.data->tensor(job) : nullptr;
  if (question.typed.isEmpty())
    return predictionTable(model.model, cellsIn(model.item.shape, question.slices), data,
                           question.absentOnly);
  Table table = predictionTable(model.model, cellsTyped(model, question.typed), data);
  table.order.reset();
  return table;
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
    return listTask(request, [model = subject(), question](const Job& job) {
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
          !selected && (open == 1 || open * shape[n] <= kQuick) && shape[n] <= kMostPredictedCells;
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
