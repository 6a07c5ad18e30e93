#include "fibra/gui/expression/examples_menu.hpp"

#include "fibra/gui/expression/examples.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/views/plan_view.hpp"
#include "fibra/operations/models/cells.hpp"

namespace fibra::gui {

ExamplesMenu::ExamplesMenu(QWidget* parent, std::function<void(const QString&)> chosen)
    : QMenu(parent), chosen_(std::move(chosen)) {
  setObjectName("examples");
  connect(&loading_, &LatestTask::failed, this, &ExamplesMenu::showOnly);
}

void ExamplesMenu::showOnly(const QString& text) {
  clear();
  addAction(withoutMnemonics(fontMetrics().elidedText(text.simplified(), Qt::ElideRight, 420)))
      ->setEnabled(false);
}

void ExamplesMenu::fillFor(ItemId id, const Project& project) {
  loading_.cancel();
  const Item* item = project.find(id);
  // A number has no modes to write examples over, so its operand stands in.
  while (item != nullptr && item->isNumber()) item = project.find(item->parent);
  if (item == nullptr || item->dataFacts() == nullptr) {
    showOnly("Select a data set to have examples for it");
    return;
  }
  std::optional<Item> model;
  for (const Item& other : project.items()) {
    if (other.parent == item->id && other.modelFacts() != nullptr && other.shape == item->shape)
      model = other;
  }
  showOnly("For “" + qt(item->name) + "”");
  loading_.run([this, item = *item, model](const Job& /*job*/) -> Completion {
    return [this, examples = examplesFor(item, item.modes(), model ? &*model : nullptr)] {
      addSeparator();
      for (const Example& example : examples)
        addAction(example.title, this, [this, text = example.text] { chosen_(text); });
    };
  });
}

}  // namespace fibra::gui
