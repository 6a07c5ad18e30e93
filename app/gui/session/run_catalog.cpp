#include "fibra/gui/session/run_catalog.hpp"

#include "fibra/gui/session/item_facts.hpp"
#include "fibra/records/bench_run.hpp"

namespace fibra::gui {

RunCatalog::RunCatalog(const Document& document, const Jobs& jobs)
    : document_(document), jobs_(jobs) {
  connect(&document, &Document::changed, this, &RunCatalog::changed);
  connect(&jobs, &Jobs::listChanged, this, &RunCatalog::changed);
}

std::vector<RunCatalog::Entry> RunCatalog::entries() const {
  std::vector<Entry> entries;
  for (const Item& item : document_.project().items()) {
    const QString name = qt(item.name);
    if (item.record.profile) {
      const bool read = isRead(item) || item.record.table || makerOf(item) == nullptr;
      ProfiledRun run{read ? "Reading " + name : name, *item.record.profile,
                      [item] { return item.timeline(); }, item.record.cluster};
      // Those of this computer as a whole are not the roofs of one process.
      if (item.record.cluster) run.profile.cpu = run.profile.gpu = std::nullopt;
      entries.push_back({keyOf(item.id), item.id, std::move(run)});
    }
    for (const BenchedRun& run :
         item.record.bench ? std::span(item.record.bench->runs) : std::span<const BenchedRun>()) {
      if (!run.problem.empty()) continue;
      const QString title = qt(run.input) +
                            (run.width ? ", width " + countText(*run.width) : QString()) + ": " +
                            qt(run.title());
      entries.push_back({QString("bench %1 %2 %3").arg(item.id).arg(run.threads).arg(title),
                         kNoItem,
                         {title, run.profile, [] { return TimelinePtr(); }}});
    }
  }
  for (const auto& [id, job] : jobs_.all()) {
    if (job.run) entries.push_back({QString("job %1").arg(id), kNoItem, *job.run});
  }
  return entries;
}

}  // namespace fibra::gui
