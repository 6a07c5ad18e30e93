#include "fibra/gui/session/profile_model.hpp"

#include <algorithm>

#include "fibra/gui/session/tables.hpp"

namespace fibra::gui {
namespace {

struct Heading {
  const char* title;
  bool numeric;
  const char* help;
};

constexpr Heading kHeadings[] = {
    {"Kernel", false, "A kernel, or a copy"},
    {"Calls", true, "How often it ran"},
    {"Time", true, "Of all its calls"},
    {"Share", true, "Of the time of all kernels and copies"},
    {"GB/s", true, "Read and written, with what the caches supplied"},
    {"GFLOP/s", true, "Additions and multiplications"},
    {"Of ceiling", true,
     "The least time that the device’s measured ceilings allow, over the time taken. Data that "
     "is in a cache already can pass 100%."},
    {"Limit", false,
     "The lower roof: memory, arithmetic, or the link to the GPU. Far below it, the time goes to "
     "something else, such as scattered reads, sorting or the first use of new memory."},
    {"Device", false, "Where it ran"},
    {"Run", false, "The run that it belongs to"}};

QString limitText(const KernelRates& rates) {
  const QString roof = rates.limit;
  return rates.shareOfCeiling.value_or(1) < 0.1 ? "far below the " + roof + " roof" : roof;
}

}  // namespace

void ProfileModel::showRuns(const Runs& runs) {
  beginResetModel();
  rows_.clear();
  for (const auto& run : runs) {
    double seconds = 0;
    for (const KernelTotal& kernel : run->profile.kernels) seconds += kernel.seconds;
    for (const KernelTotal& kernel : run->profile.kernels) {
      const KernelRates rates = ratesOf(kernel, run->profile);
      const double share = seconds > 0 ? kernel.seconds / seconds : 0;
      rows_.push_back({{{qt(kernel.name)},
                        {countText(kernel.calls), static_cast<double>(kernel.calls)},
                        {timeText(kernel.seconds), kernel.seconds},
                        {percentText(share), share},
                        {billionsText(rates.bytesPerSecond), rates.bytesPerSecond.value_or(-1)},
                        {billionsText(rates.flopsPerSecond), rates.flopsPerSecond.value_or(-1)},
                        {rates.shareOfCeiling ? percentText(*rates.shareOfCeiling) : QString(),
                         rates.shareOfCeiling.value_or(-1)},
                        {limitText(rates)},
                        {kernel.onGpu ? "GPU" : "CPU"},
                        {run->title}}});
    }
  }
  sortRows();
  endResetModel();
}

void ProfileModel::sort(int column, Qt::SortOrder order) {
  if (column < 0 || column >= Columns) return;
  beginResetModel();
  sortedBy_ = column;
  order_ = order;
  sortRows();
  endResetModel();
}

void ProfileModel::sortRows() {
  std::ranges::stable_sort(rows_, [this](const Row& first, const Row& second) {
    const Cell& low = (order_ == Qt::AscendingOrder ? first : second)[sortedBy_];
    const Cell& high = (order_ == Qt::AscendingOrder ? second : first)[sortedBy_];
    if (low.number != high.number) return low.number < high.number;
    return low.text.compare(high.text, Qt::CaseInsensitive) < 0;
  });
}

int ProfileModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int ProfileModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : Columns;
}

QVariant ProfileModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const QString& text = rows_[index.row()][index.column()].text;
  const bool numeric = kHeadings[index.column()].numeric;
  if (role == Qt::TextAlignmentRole) return cellAlignment(numeric);
  if (role == Qt::ToolTipRole && !numeric) return toolTipOf(text);
  return role == Qt::DisplayRole ? QVariant(text) : QVariant();
}

QVariant ProfileModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation == Qt::Vertical || section < 0 || section >= Columns) return {};
  const Heading& heading = kHeadings[section];
  if (role == Qt::TextAlignmentRole) return cellAlignment(heading.numeric);
  if (role == Qt::ToolTipRole) return toolTipOf(heading.help);
  if (role == Qt::InitialSortOrderRole)
    return heading.numeric ? Qt::DescendingOrder : Qt::AscendingOrder;
  if (role != Qt::DisplayRole) return {};
  const char* arrow = order_ == Qt::AscendingOrder ? " ↑" : " ↓";
  return QString(heading.title) + (section == sortedBy_ ? arrow : "");
}

}  // namespace fibra::gui
