#include "fibra/gui/panels/selection_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr int kLongestName = 200;

QWidget* linkFor(QAction* action) {
  QPushButton* link = buttonFor(action);
  setRole(link, "link");
  return link;
}

}  // namespace

QString placeText(const Slices& place, const std::vector<ModeAxis>& axes) {
  QStringList parts;
  for (const auto& [mode, index] : place) {
    const bool evident = axes[mode].kind == ModeKind::Dates ||
                         (axes[mode].kind == ModeKind::Categories && place.size() > 2);
    parts << (evident ? "" : axes[mode].title + ": ") + axes[mode].label(index);
  }
  return parts.join(" · ");
}

SelectionPanel::SelectionPanel(const QList<QAction*>& ofComponent, const QList<QAction*>& ofPlace,
                               QAction* clear)
    : components_(new ElidedList("component", "Selected component")),
      name_(new QLineEdit),
      foreign_(paragraph({})),
      place_(paragraph({})) {
  setObjectName("selection");
  name_->setObjectName("componentName");
  name_->setAccessibleName("Name of the component");
  name_->setPlaceholderText("Type a name for it");
  name_->setMaxLength(kLongestName);
  QBoxLayout* column = columnIn(this, 3);
  QBoxLayout* top = rowIn(nullptr);
  column->addLayout(top);
  QLabel* heading = plainLabel("SELECTION", "heading");
  heading->setMinimumHeight(20);
  top->addWidget(heading, 1);
  top->addWidget(linkFor(clear));
  for (QWidget* part : QWidgetList{components_, name_, foreign_}) column->addWidget(part);
  for (QAction* action : ofComponent) column->addWidget(linkFor(action));
  place_->setContentsMargins(0, 6, 0, 0);
  column->addWidget(place_);
  for (QAction* action : ofPlace) column->addWidget(linkFor(action));

  connect(components_, &QComboBox::currentIndexChanged, this, [this](int option) {
    emit componentChosen(option > 0 ? std::optional<std::size_t>(option - 1) : std::nullopt);
  });
  connect(name_, &QLineEdit::editingFinished, this, &SelectionPanel::commitName);
  hide();
}

void SelectionPanel::commitName() {
  if (!name_->isModified() || !naming_.component) return;
  name_->setModified(false);
  emit named(naming_.model, *naming_.component, name_->text().simplified());
}

void SelectionPanel::display(const SubjectPtr& subject, const Selection& selection) {
  const bool components = subject && subject->hasComponents();
  const auto own = components ? selection.componentOf(subject->item) : std::nullopt;
  const Selection naming{selection.model, own};
  if (naming != naming_) commitName();
  naming_ = naming;
  setVisible(components || selection.component || !selection.place.empty());
  if (!subject) return;

  const Item& item = subject->item;
  const QSignalBlocker quiet(components_);
  components_->clear();
  components_->addItem("No component");
  if (components) components_->addItems(numberedTitles(item, subject->weights().size()));
  components_->setCurrentIndex(own ? static_cast<int>(*own) + 1 : 0);
  components_->setVisible(components);
  if (!name_->isModified())
    name_->setText(own && *own < item.annotations.componentNames.size()
                       ? qt(item.annotations.componentNames[*own])
                       : "");
  name_->setVisible(own.has_value());

  const Item* other = selection.component ? subject->relatives.model(selection.model) : nullptr;
  if (other != nullptr)
    foreign_->setText(numberedTitle(*other, *selection.component) + " of “" + qt(other->name) +
                      "”");
  foreign_->setVisible(other != nullptr);
  place_->setText(placeText(selection.place, subject->axes));
  place_->setVisible(!selection.place.empty());
}

void SelectionPanel::editName() {
  if (components_->currentIndex() == 0) components_->setCurrentIndex(1);
  name_->setFocus();
  name_->selectAll();
}

}  // namespace fibra::gui
