#include "fibra/gui/commands/profile_commands.hpp"

#include <QFileInfo>

#include "fibra/base/trace.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/io/text/profile_files.hpp"
#include "fibra/io/write.hpp"
#include "fibra/operations/files/input_files.hpp"

namespace fibra::gui {
namespace {

constexpr int kPauseMilliseconds = 600;

std::string textOf(const ProfiledRun& run, ProfileFormat format) {
  if (format == ProfileFormat::KernelsCsv) return profileCsv(run.profile);
  const TimelinePtr timeline = run.timeline();
  if (!timeline) throw Error("Only the totals of this run were recorded. Export its kernels.");
  return format == ProfileFormat::EventsCsv ? timelineCsv(*timeline) : chromeTrace(*timeline);
}

}  // namespace

ProfileCommands::ProfileCommands(QWidget* window, Document& document, Jobs& jobs,
                                 std::shared_ptr<const Devices> devices, std::function<bool()> busy)
    : window_(window),
      document_(document),
      jobs_(jobs),

      devices_(std::move(devices)),
      busy_(std::move(busy)) {
  pause_.setSingleShot(true);
  pause_.setInterval(kPauseMilliseconds);
  connect(&pause_, &QTimer::timeout, this, &ProfileCommands::addCeilingsIfIdle);
  connect(&document, &Document::replaced, this, [this] {
    withoutCeilings_.clear();
    measuring_.cancel();
  });
}

void ProfileCommands::exportToFile(const ProfiledRun& run, ProfileFormat format) {
  const bool trace = format == ProfileFormat::ChromeTrace;
  const char* ending = trace                                ? " trace"
                       : format == ProfileFormat::EventsCsv ? " events"
                                                            : " kernels";
  chooseFileToSave(window_, "Export profile", {trace ? "Chrome trace (*.json)" : "CSV (*.csv)"},
                   run.title + ending, [this, run, format](const QString& path) {
                     jobs_.start(
                         {JobKind::Export, "Export " + QFileInfo(path).fileName()},
                         [run, format, path, project = document_.project()](const Job& job) {
                           checkSpares(pathOf(path), project);
                           const TraceScope scope(job.trace, {.name = "Write file"});
                           const std::string text = textOf(run, format);
                           job.throwIfStopped();
                           writeTextFile(pathOf(path), text);
                           return JobOutcome{qt(formatBytes(text.size()))};
                         });
                   });
}

void ProfileCommands::addCeilingsLater(ItemId item) {
  withoutCeilings_.insert(item);
  pause_.start();
}

void ProfileCommands::addCeilingsIfIdle() {
  if (jobs_.anyActive() || busy_()) {
    pause_.start();
    return;
  }
  std::map<ItemId, Profile> profiles;
  for (const ItemId id : withoutCeilings_) {
    const Item* item = document_.project().find(id);
    if (item != nullptr && item->record.profile) profiles[id] = *item->record.profile;
  }
  measuring_.run([this, profiles, devices = devices_](const Job& /*job*/) -> Completion {
    auto completed = profiles;
    for (auto& [id, profile] : completed) devices->addCeilings(profile);
    return [this, completed] {
      for (const auto& [id, profile] : completed) {
        withoutCeilings_.erase(id);
        document_.setProfile(id, profile);
      }
    };
  });
}

}  // namespace fibra::gui
