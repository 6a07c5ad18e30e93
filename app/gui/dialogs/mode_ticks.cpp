#include "fibra/gui/dialogs/mode_ticks.hpp"

#include <QCheckBox>
#include <QGridLayout>
#include <algorithm>

#include "fibra/base/list_text.hpp"
#include "fibra/gui/plots/drawing.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra::gui {
namespace {

void layOutInRows(QWidget* holder, const QWidgetList& parts, int perRow) {
  auto* grid = new QGridLayout(holder);
  grid->setContentsMargins({});
  for (int k = 0; k < parts.size(); ++k) grid->addWidget(parts[k], k / perRow, k % perRow);
  grid->setColumnStretch(perRow, 1);
}

}  // namespace

void layOutByMode(QWidget* holder, const QWidgetList& parts) { layOutInRows(holder, parts, 5); }

ModeTicks::ModeTicks(const QString& name, const QString& purpose, Modes modes, const QString& list,
                     bool otherwise, const std::function<void()>& edited)
    : modes_(std::move(modes)) {
  constexpr int kRowWidth = 450;
  int widest = 1;
  for (std::size_t n = 0; n < modes_.size(); ++n) {
    const QString title = qt(modes_[n].title(n));
    auto* box = new QCheckBox(withoutMnemonics(fitted(title, 150, TextStyle::Normal)));
    box->setObjectName(QString("%1 %2").arg(name).arg(n + 1));
    box->setAccessibleName(purpose + ' ' + title);
    box->setToolTip(toolTipOf(title));
    // Room after the text, so that it is not read as the next box's.
    box->setMinimumSize(box->sizeHint().width() + 10, 28);
    box->setChecked(list.isEmpty() ? otherwise : prepare::listsMode(list.toStdString(), modes_, n));
    connect(box, &QCheckBox::toggled, this, edited);
    boxes_.push_back(box);
    widest = std::max(widest, box->minimumWidth());
  }
  layOutInRows(this, {boxes_.begin(), boxes_.end()}, std::max(3, kRowWidth / widest));
}

std::size_t ModeTicks::count() const {
  return std::ranges::count_if(boxes_, &QCheckBox::isChecked);
}

std::string ModeTicks::list() const {
  std::vector<std::string> keys;
  for (std::size_t n = 0; n < boxes_.size(); ++n) {
    if (boxes_[n]->isChecked()) keys.push_back(prepare::modeKey(modes_, n));
  }
  return joinList(keys);
}

}  // namespace fibra::gui
