#pragma once

#include <map>

#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/jobs.hpp"

namespace fibra::gui {

/// All runs that have a profile: those of the project's items, of the window's other jobs, and of
/// benches.
class RunCatalog : public QObject {
  Q_OBJECT

 public:
  struct Entry {
    QString key;  ///< Stays the same for as long as the project is open.
    ItemId item = kNoItem;
    ProfiledRun run;
  };

  RunCatalog(const Document& document, const Jobs& jobs);

  static QString keyOf(ItemId item) { return QString("item %1").arg(item); }
  std::vector<Entry> entries() const;

 signals:
  void changed();

 private:
  const Document& document_;
  const Jobs& jobs_;
};

}  // namespace fibra::gui
