#include "fibra/gui/widgets/control_panel.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QLineEdit>
#include <QSlider>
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

  QString heading;
  for (const Control& control : controls) {
    if ((control.sliced != nullptr || control.beside) != (kind_ == Kind::Slices)) continue;
    const bool tooLong = control.sliced != nullptr && control.sliced->mode.length > kLongestList;
    QWidget* editor = control.steps > 0 ? makeSliders(control)
                      : control.text    ? makeTextField(control)
                      : tooLong         ? makeField(control)
                                        : makeList(control);
    if (control.steps == 0) editor->setObjectName(control.key);
    editor->setAccessibleName(control.sliced == nullptr ? control.label : "Slice " + control.label);
    QWidget* row = editor;
    if (kind_ == Kind::Slices) {
      const QString own = control.heading.isEmpty() ? "SLICE THE OTHER MODES" : control.heading;
      if (std::exchange(heading, own) != own) layout()->addWidget(plainLabel(own, "heading"));
      editor->setFixedWidth(kSliceWidth);
      row = new QWidget;
      const bool longName = fontMetrics().horizontalAdvance(control.label) > kSliceNameWidth;
      QBoxLayout* parts = longName ? columnIn(row, 2) : rowIn(row);
      parts->addWidget(new ElidedLabel(control.label, "muted"), 1);
      parts->addWidget(editor, 0, Qt::AlignRight);
    }
    layout()->addWidget(row);
    row->show();
    for (QWidget* part :
         control.steps > 0 ? editor->findChildren<QWidget*>() : QWidgetList{editor}) {
      setTabOrder(previous, part);
      previous = part;
      if (part->objectName() == focusedKey) part->setFocus();
    }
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
    options << (control.beside ? QString() : control.label + ": ") +
                   fitted(option, 160, TextStyle::Normal);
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

QWidget* ControlPanel::makeSliders(const Control& control) {
  auto* sliders = new QWidget;
  QBoxLayout* row = rowIn(sliders, 4);
  const auto add = [&](const QString& key, const QString& name, qint64 value) {
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setObjectName(key);
    slider->setAccessibleName(name);
    slider->setToolTip(name);
    slider->setRange(0, static_cast<int>(control.steps));
    slider->setValue(static_cast<int>(value));
    // A choice makes the controls anew, which must wait for the end of a drag.
    slider->setTracking(false);
    connect(slider, &QSlider::valueChanged, this, [this, key](int to) { emit chosen(key, to); });
    row->addWidget(slider);
  };
  add(control.key, control.label + (control.upper ? " from" : ""), control.current);
  if (control.upper) add(control.key + " to", control.label + " to", *control.upper);
  return sliders;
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
