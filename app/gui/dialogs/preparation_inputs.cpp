#include "fibra/gui/dialogs/preparation_inputs.hpp"

#include <QBoxLayout>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <algorithm>

#include "fibra/base/list_text.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra::gui {
namespace {

QPushButton* plainButton(const QString& text) {
  auto* button = new QPushButton(text);
  button->setAutoDefault(false);
  return button;
}

class ReorderInputs : public PreparationInputs {
 public:
  ReorderInputs(const Modes& modes, const Arguments& given) : list_(new QListWidget) {
    list_->setObjectName("order");
    list_->setAccessibleName("The modes in their new order");
    list_->setDragDropMode(QAbstractItemView::InternalMove);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    std::vector<Choice> choices = modeChoices(modes);
    const std::vector<std::string> order =
        splitList(argument<std::string>(given, "order").value_or(""));
    for (std::size_t k = 0; k < std::min(order.size(), choices.size()); ++k) {
      for (std::size_t n = 0; n < modes.size(); ++n) {
        if (prepare::listsMode(joinList({&order[k], 1}), modes, n))
          std::swap(choices[k],
                    *std::ranges::find(choices, prepare::modeKey(modes, n), &Choice::key));
      }
    }
    for (const Choice& mode : choices) {
      auto* item = new QListWidgetItem(qt(mode.label), list_);
      item->setData(Qt::UserRole, qt(mode.key));
      item->setSizeHint({0, fontMetrics().height() + 12});
    }
    list_->setCurrentRow(0);
    QBoxLayout* row = rowIn(this);
    QBoxLayout* buttons = columnIn(nullptr, 6);
    row->addWidget(list_, 1);
    row->addLayout(buttons);
    for (const int step : {-1, 1}) {
      QPushButton* button = plainButton(step < 0 ? "Move &up" : "Move &down");
      buttons->addWidget(button);
      connect(button, &QPushButton::clicked, this, [this, step] { moveBy(step); });
    }
    buttons->addStretch();
    connect(list_->model(), &QAbstractItemModel::rowsMoved, this, &DialogInputs::edited);
    setFocusProxy(list_);
  }

  Arguments arguments() const override {
    std::vector<std::string> order(list_->count());
    for (int k = 0; k < list_->count(); ++k)
      order[k] = list_->item(k)->data(Qt::UserRole).toString().toStdString();
    return {{"order", joinList(order)}};
  }

 private:
  void moveBy(int step) {
    const int to = list_->currentRow() + step;
    if (to < 0 || to >= list_->count()) return;
    list_->insertItem(to, list_->takeItem(to - step));
    list_->setCurrentRow(to);
    emit edited();
  }

  QListWidget* list_;
};

class LabelInputs : public PreparationInputs {
 public:
  LabelInputs(const Modes& modes, const Arguments& given)
      : modes_(modes),
        mode_(modeList(modes, given)),
        file_(new QLineEdit(qt(argument<std::string>(given, "labels").value_or("")))) {
    std::vector<std::string> earlier =
        splitList(argument<std::string>(given, "names").value_or(""));
    earlier.resize(modes.size());
    auto* names = new QWidget;
    QFormLayout* form = formIn(names);
    for (const Mode& mode : modes) {
      const QString label = QString("Name of mode %1").arg(names_.size() + 1);
      auto* name =
          new QLineEdit(qt(earlier[names_.size()].empty() ? mode.name : earlier[names_.size()]));
      name->setObjectName(label);
      name->setAccessibleName(label);
      name->setPlaceholderText(qt(formatCount(mode.length, "index", "indices")));
      connect(name, &QLineEdit::textChanged, this, &DialogInputs::edited);
      form->addRow(fieldLabel(label, kLabelWidth), name);
      names_.push_back(name);
    }
    QWidget* area = scrolling(names, "Names");
    area->setFocusPolicy(Qt::NoFocus);
    area->setFixedHeight(std::min(names->sizeHint().height(), 270));

    QFormLayout* rest = formIn(this);
    rest->addRow(area);
    rest->addRow(fieldLabel("Attach labels to", kLabelWidth), mode_);
    file_->setObjectName("labels");
    file_->setAccessibleName("File of labels");
    file_->setPlaceholderText("none; a label on each line");
    QPushButton* choose = plainButton("Choose…");
    QBoxLayout* row = rowIn(nullptr, 6);
    rest->addRow(fieldLabel("From the file", kLabelWidth), row);
    row->addWidget(file_, 1);
    row->addWidget(choose);
    connect(choose, &QPushButton::clicked, this, [this] {
      chooseFilesToOpen(this, "Choose a file of labels", {"All files (*)"}, false,
                        [this](const QStringList& paths) { file_->setText(paths.first()); });
    });
    connect(file_, &QLineEdit::textChanged, this, &DialogInputs::edited);
    connect(mode_, &QComboBox::currentIndexChanged, this, &DialogInputs::edited);
    if (!names_.empty()) setFocusProxy(names_.front());
  }

  Arguments arguments() const override {
    Arguments arguments;
    std::vector<std::string> names(names_.size());
    for (std::size_t n = 0; n < names.size(); ++n) {
      const std::string name = names_[n]->text().trimmed().toStdString();
      if (name != modes_[n].name) names[n] = name;
    }
    if (names != std::vector<std::string>(names.size())) arguments["names"] = joinList(names);
    if (!file_->text().isEmpty()) {
      // By its number, as its name may be about to change.
      arguments["mode"] = std::to_string(mode_->currentIndex() + 1);
      arguments["labels"] = file_->text().toStdString();
    }
    if (arguments.empty()) throw UsageError("Change a name, or choose a file of labels.");
    return arguments;
  }

 private:
  Modes modes_;
  std::vector<QLineEdit*> names_;
  QComboBox* mode_;
  QLineEdit* file_;
};

}  // namespace

std::vector<Choice> modeChoices(const Modes& modes) {
  std::vector<Choice> choices(modes.size());
  for (std::size_t n = 0; n < modes.size(); ++n)
    choices[n] = {prepare::modeKey(modes, n),
                  modes[n].title(n) + " · length " + formatCount(modes[n].length)};
  return choices;
}

QComboBox* PreparationInputs::modeList(const Modes& modes, const Arguments& given) {
  auto* list = new ElidedList("mode", "Mode");
  for (const Choice& mode : modeChoices(modes)) list->addItem(qt(mode.label), qt(mode.key));
  const std::string earlier = argument<std::string>(given, "mode").value_or("");
  for (int n = 0; n < list->count(); ++n) {
    if (prepare::listsMode(joinList({&earlier, 1}), modes, n)) list->setCurrentIndex(n);
  }
  return list;
}

DialogInputs* makeReorderInputs(const Modes& modes, const Arguments& given) {
  return new ReorderInputs(modes, given);
}
DialogInputs* makeLabelInputs(const Modes& modes, const Arguments& given) {
  return new LabelInputs(modes, given);
}

}  // namespace fibra::gui
