#pragma once

#include <map>

#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/jobs.hpp"
#include "fibra/operations/products/compare_operation.hpp"

namespace fibra::gui {

/// All runs that have a profile: those of the project's items, of the window's other jobs, and of
/// comparisons.
class RunCatalog : public QObject {
  Q_OBJECT

 public:
  struct Entry {
    QString key;  ///< Stays the same for as long as the project is open.
    ItemId item = kNoItem;
    ProfiledRun run;
  };

  struct Comparison {
    JobId job = 0;  ///< The last one that was started for the item.
    std::shared_ptr<const std::vector<ComparedRun>> runs{};  ///< Null until one has finished.
  };

  RunCatalog(const Document& document, const Jobs& jobs);

  static QString keyOf(ItemId item) { return QString("item %1").arg(item); }
  std::vector<Entry> entries() const;

  Comparison comparisonOf(ItemId item) const;
  void setComparison(ItemId item, Comparison comparison);

 signals:
  void changed();

 private:
  const Document& document_;
  const Jobs& jobs_;
  std::map<ItemId, Comparison> comparisons_;
};

}  // namespace fibra::gui
