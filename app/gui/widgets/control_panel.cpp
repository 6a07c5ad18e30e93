#include "fibra/gui/widgets/control_panel.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QLineEdit>
#include <QToolTip>
#include <algorithm>

#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

/// A longer mode is sliced by typing.
constexpr Index kLongestList = 2000;
constexpr int kListMargins = 48;
constexpr int kSliceWidth = 124;
/// A longer name gets a line of its own.
constexpr int kSliceNameWidth = 84;

/// The option for a label or, in a mode without labels, for an index counted from 1.
std::optional<qint64> optionFor(const Mode& mode, const QString& text) {
  if (text.isEmpty()) return 0;
  if (mode.labels) {
    const auto found = std::ranges::find(*mode.labels, text.toStdString());
    if (found == mode.labels->end()) return std::nullopt;
    return found - mode.labels->begin() + 1;
  }
  const qint64 number = QString(text).remove(',').toLongLong();
  if (number < 1 || number > mode.length) return std::nullopt;
  return number;
}

}  // namespace

ControlPanel::ControlPanel(Kind kind) : kind_(kind) {
  if (kind == Kind::Bar) {
    rowIn(this);
  } else {
    columnIn(this, 4);
  }
}

void ControlPanel::setControls(const std::vector<Control>& controls, QWidget* previous) {
  const QWidget* focused = QApplication::focusWidget();
  const QString focusedKey = isAncestorOf(focused) ? focused->objectName() : QString();
  for (QWidget* old : findChildren<QWidget*>()) {
    old->setObjectName({});
    old->disconnect(this);  // A field reports its text when it is hidden.
  }
  clearLayout(layout());

  for (const Control& control : controls) {
    if ((control.sliced != nullptr) != (kind_ == Kind::Slices)) continue;
    const bool tooLong = control.sliced != nullptr && control.sliced->mode.length > kLongestList;
    QWidget* editor = control.text ? makeTextField(control)
                      : tooLong    ? makeField(control)
                                   : makeList(control);
    editor->setObjectName(control.key);
    editor->setAccessibleName(kind_ == Kind::Bar ? control.label : "Slice " + control.label);
    QWidget* row = editor;
    if (kind_ == Kind::Slices) {
      const QString heading = control.heading.isEmpty() ? "SLICE THE OTHER MODES" : control.heading;
      if (layout()->count() == 0) layout()->addWidget(plainLabel(heading, "heading"));
      editor->setFixedWidth(kSliceWidth);
      row = new QWidget;
      const bool longName = fontMetrics().horizontalAdvance(control.label) > kSliceNameWidth;
      QBoxLayout* parts = longName ? columnIn(row, 2) : rowIn(row);
      parts->addWidget(new ElidedLabel(control.label, "muted"), 1);
      parts->addWidget(editor, 0, Qt::AlignRight);
    }
    layout()->addWidget(row);
    row->show();
    setTabOrder(previous, editor);
    previous = editor;
    if (control.key == focusedKey) editor->setFocus();
  }
  setVisible(layout()->count() > 0);
}

QWidget* ControlPanel::makeList(const Control& control) {
  QStringList options;
  if (control.sliced != nullptr) {
    options << "all";
    for (Index i = 0; i < control.sliced->mode.length; ++i) options << control.sliced->label(i);
  }
  for (const QString& option : control.options) {
    options << control.label + ": " + fitted(option, 160, TextStyle::Normal);
  }
  auto* list = new ElidedList({}, {});
  list->setSizeAdjustPolicy(QComboBox::AdjustToContentsOnFirstShow);
  list->addItems(options);
  list->setCurrentIndex(static_cast<int>(control.current));
  if (control.namesModes) {
    // A short name leaves its room to the others.
    list->setMinimumWidth(90);
    list->setMaximumWidth(
        std::max(90, fontMetrics().horizontalAdvance(list->currentText()) + kListMargins));
  } else {
    list->setMinimumContentsLength(0);
  }
  connect(list, &QComboBox::currentIndexChanged, this,
          [this, key = control.key](int option) { emit chosen(key, option); });
  return list;
}

QWidget* ControlPanel::makeTextField(const Control& control) {
  auto* field = new QLineEdit(*control.text);
  field->setPlaceholderText(control.label);
  field->setClearButtonEnabled(true);
  field->setMinimumWidth(std::min(fontMetrics().horizontalAdvance(control.label) + 50, 420));
  connect(field, &QLineEdit::textChanged, this,
          [this, key = control.key](const QString& text) { emit typed(key, text); });
  return field;
}

QWidget* ControlPanel::makeField(const Control& control) {
  const Mode mode = control.sliced->mode;
  const QString help =
      mode.labels
          ? QString("Type one of this mode’s labels, or nothing for all.")
          : QString("Type an index from 1 to %1, or nothing for all.").arg(countText(mode.length));
  auto* field = new QLineEdit(
      control.current > 0 ? qt(mode.label(static_cast<Index>(control.current - 1))) : QString());
  field->setPlaceholderText("all");
  field->setToolTip(help);
  connect(field, &QLineEdit::editingFinished, this,
          [this, field, mode, key = control.key, shown = field->text()] {
            if (!field->isModified()) return;
            field->setModified(false);
            if (const auto option = optionFor(mode, field->text().trimmed())) {
              emit chosen(key, *option);
            } else {
              field->setText(shown);
              QToolTip::showText(field->mapToGlobal(field->rect().bottomLeft()), field->toolTip());
            }
          });
  return field;
}

}  // namespace fibra::gui
