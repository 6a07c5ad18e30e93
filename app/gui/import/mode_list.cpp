#include <QLineEdit>
#include <algorithm>

#include "fibra/base/error_text.hpp"
#include "fibra/gui/import/row_lists.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra::gui {
namespace {

using table::Bin;
using table::ModeSpec;

/// A mode for each moment is seldom wanted.
ModeSpec modeOf(const table::ColumnPreview& column) {
  const bool days =
      column.kind == table::ColumnKind::Time && std::ranges::count(column.bins, Bin::Day) > 0;
  return {column.name, days ? Bin::Day : Bin::None};
}

void dissolveLoneGroups(std::vector<ModeSpec>& modes) {
  for (ModeSpec& mode : modes) {
    if (std::ranges::count(modes, mode.shared, &ModeSpec::shared) == 1) mode.shared = 0;
    if (mode.shared == 0 || std::ranges::count(modes, true, &ModeSpec::undirected) != 2)
      mode.undirected = false;
  }
}

}  // namespace

ModeList::ModeList(std::vector<ModeSpec>& modes, const Columns& columns)
    : RowList("Mode", "Add a mode"), modes_(modes), columns_(columns) {}

bool ModeList::canAppend() const { return !columns_.empty() && modes_.size() < kMaxOrder; }

void ModeList::append() {
  const auto unused = std::ranges::find_if(columns_, [this](const auto& column) {
    return std::ranges::count(modes_, column.name, &ModeSpec::column) == 0;
  });
  modes_.push_back(modeOf(unused != columns_.end() ? *unused : columns_.front()));
  changed(nameOf(count() - 1, "column"));
}

void ModeList::toggle(int column) {
  const auto uses = [&](const ModeSpec& mode) { return placeOf(columns_, mode.column) == column; };
  if (std::erase_if(modes_, uses) == 0 && canAppend()) modes_.push_back(modeOf(columns_[column]));
  dissolveLoneGroups(modes_);
  changed();
}

void ModeList::fillRow(int row) {
  QLabel* number = plainLabel(QString::number(row + 1), "muted");
  number->setFixedWidth(16);
  addPart(number, "number");
  addColumnAndBins(row);
  addSharing(row);
  for (const int step : {-1, 1}) {
    const char* part = step < 0 ? "move up" : "move down";
    const int to = row + step;
    addButton(step < 0 ? "up" : "down", part, to >= 0 && to < count(), [this, row, to, part] {
      std::swap(modes_[row], modes_[to]);
      changed(nameOf(to, to == 0 || to + 1 == count() ? "column" : part));
    });
  }
  addButton("remove", "remove", true, [this, row] {
    modes_.erase(modes_.begin() + row);
    dissolveLoneGroups(modes_);
    changed();
  });
}

void ModeList::addColumnAndBins(int row) {
  auto* list = new ElidedList({}, {});
  auto* width = new QLineEdit;
  // In place, so that typing on in a list goes on searching it.
  const auto showBins = [this, row, list, width] {
    const QSignalBlocker quietList(list);
    const QSignalBlocker quietWidth(width);
    const ModeSpec& mode = modes_[row];
    const int place = placeOf(columns_, mode.column);
    std::vector<Bin> bins = place >= 0 ? columns_[place].bins : std::vector<Bin>();
    if (std::ranges::count(bins, mode.bin) == 0) bins.push_back(mode.bin);
    list->clear();
    for (const Bin bin : bins)
      list->addItem(qt(table::binNames()[static_cast<int>(bin)].label), static_cast<int>(bin));
    list->setCurrentIndex(list->findData(static_cast<int>(mode.bin)));
    list->setEnabled(bins.size() > 1);
    width->setText(qt(widthText(mode)));
    width->setVisible(table::hasWidth(mode.bin));
  };
  addList(columnList(columns_, modes_[row].column), "column", 5,
          [this, row, showBins](const QVariant& name) {
            const int place = placeOf(columns_, name.toString().toStdString());
            const ModeSpec before = modes_[row];
            modes_[row] =
                place >= 0 ? modeOf(columns_[place]) : ModeSpec{name.toString().toStdString()};
            modes_[row].shared = before.shared;
            modes_[row].undirected = before.undirected;
            showBins();
          });
  addList(list, "bins", 5, [this, row, width](const QVariant& bin) {
    modes_[row].bin = static_cast<Bin>(bin.toInt());
    modes_[row].width = 0;
    width->setVisible(table::hasWidth(modes_[row].bin));
    width->setText(modes_[row].bin == Bin::Width      ? "10"
                   : modes_[row].bin == Bin::Duration ? "15min"
                                                      : "");
  });
  width->setPlaceholderText("width");
  width->setFixedWidth(60);
  addPart(width, "width");
  showBins();
  connect(width, &QLineEdit::textChanged, this, [this, row](const QString& text) {
    ModeSpec& mode = modes_[row];
    if (!table::hasWidth(mode.bin) || failureOf([&] { setWidth(mode, text.toStdString()); }))
      mode.width = 0;
    edited();
  });
}

void ModeList::addSharing(int row) {
  auto* list = new ElidedList({}, {});
  list->setToolTip(
      "Two modes, such as sender and receiver, can have one set of labels. Both ways: a row also "
      "counts with the two swapped");
  list->addItem("Own labels", -1);
  for (const bool bothWays : {false, true}) {
    for (int other = 0; other < count(); ++other) {
      if (other == row) continue;
      list->addItem(QString(bothWays ? "Both ways with %1" : "Same as %1").arg(other + 1),
                    other + (bothWays ? count() : 0));
      if (list->currentIndex() == 0 && modes_[row].shared != 0 &&
          modes_[other].shared == modes_[row].shared &&
          bothWays == (modes_[row].undirected && modes_[other].undirected))
        list->setCurrentIndex(list->count() - 1);
    }
  }
  list->setEnabled(count() > 1);
  addList(list, "labels", 6, [this, row](const QVariant& choice) {
    const bool bothWays = choice.toInt() >= count();
    const int other = choice.toInt() - (bothWays ? count() : 0);
    if (other >= 0 && modes_[other].shared == 0)
      modes_[other].shared = std::ranges::max(modes_, {}, &ModeSpec::shared).shared + 1;
    modes_[row].shared = other >= 0 ? modes_[other].shared : 0;
    for (int n = 0; n < count(); ++n) {
      if (bothWays || n == row) modes_[n].undirected = bothWays && (n == row || n == other);
    }
    dissolveLoneGroups(modes_);
    rebuild();
  });
}

}  // namespace fibra::gui
