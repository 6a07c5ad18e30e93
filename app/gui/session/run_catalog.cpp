#include "fibra/gui/session/run_catalog.hpp"

#include "fibra/gui/session/item_facts.hpp"

namespace fibra::gui {

RunCatalog::RunCatalog(const Document& document, const Jobs& jobs)
    : document_(document), jobs_(jobs) {
  connect(&document, &Document::changed, this, &RunCatalog::changed);
  connect(&document, &Document::replaced, this, [this] { comparisons_.clear(); });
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
    const Comparison comparison = comparisonOf(item.id);
    if (!comparison.runs) continue;
    for (const ComparedRun& run : *comparison.runs) {
      if (!run.problem.empty()) continue;
      entries.push_back({QString("compared %1 %2").arg(item.id).arg(qt(run.title())),
                         kNoItem,
                         {QString("%1 (%2)").arg(qt(run.title()), name), run.profile,
                          [timeline = run.timeline] { return timeline; }}});
    }
  }
  for (const auto& [id, job] : jobs_.all()) {
    if (job.run) entries.push_back({QString("job %1").arg(id), kNoItem, *job.run});
  }
  return entries;
}

RunCatalog::Comparison RunCatalog::comparisonOf(ItemId item) const {
  const auto found = comparisons_.find(item);
  return found == comparisons_.end() ? Comparison() : found->second;
}

void RunCatalog::setComparison(ItemId item, Comparison comparison) {
  comparisons_[item] = std::move(comparison);
  emit changed();
}

}  // namespace fibra::gui
