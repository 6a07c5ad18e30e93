#include "fibra/gui/window/status_bar.hpp"

#include <QDateTime>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/jobs.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

QString savedText(const Document& document, const Jobs& jobs) {
  if (jobs.anyActive(JobKind::Save)) return "Saving…";
  if (document.modified()) return document.path().isEmpty() ? "Not saved" : "Unsaved changes";
  return document.path().isEmpty() ? "Nothing to save" : "Saved";
}

}  // namespace

StatusBar::StatusBar(const Document& document, const Jobs& jobs,
                     const std::shared_ptr<const Devices>& devices)
    : devices_(devices), autosave_(new ElidedLabel), device_(new ElidedLabel({}, "muted")) {
  setSizeGripEnabled(false);
  setContentsMargins(10, 0, 10, 0);
  QLabel* saved = plainLabel(savedText(document, jobs), "muted");
  saved->setObjectName("saved");
  addWidget(saved);
  autosave_->setObjectName("autosave");
  addWidget(autosave_);
  device_->setObjectName("device");
  addPermanentWidget(device_);

  const auto showSaved = [saved, &document, &jobs] { saved->setText(savedText(document, jobs)); };
  connect(&document, &Document::changed, this, showSaved);
  connect(&document, &Document::typed, this, showSaved);
  connect(&document, &Document::replaced, this, showSaved);
  connect(&jobs, &Jobs::listChanged, this, showSaved);

  connect(&probing_, &LatestTask::failed, device_, &ElidedLabel::setWholeText);
  followPreferences();
}

void StatusBar::followPreferences() {
  const Arguments preferences = storedPreferences();
  if (gpu_ || argument<std::string>(preferences, "device") == "cpu") {
    const DeviceVerdict verdict = deviceFor(preferences, *devices_->cpu(), gpu_);
    device_->setWholeText("Computing on: " + verdict.text);
    setRole(device_, verdict.alarming ? "warning" : "muted");
    return;
  }
  device_->setWholeText("Looking for a GPU…");
  if (probing_.busy()) return;
  probing_.run([this, devices = devices_](const Job& /*job*/) -> Completion {
    return [this, gpu = devices->gpu()] {
      gpu_ = gpu;
      noteWhetherGpuWorks(gpu.backend != nullptr || gpu.busy);
      followPreferences();
    };
  });
}

void StatusBar::showAutosave(const QDateTime& time) {
  autosave_->setWholeText(time.isValid() ? time.toString("'· autosaved at' HH:mm") : QString());
  setRole(autosave_, "muted");
}

void StatusBar::showAutosaveFailure(const QString& reason) {
  autosave_->setWholeText("· autosave failed");
  autosave_->setToolTip(toolTipOf(reason));
  setRole(autosave_, "warning");
}

QString StatusBar::deviceText() const { return device_->text(); }

}  // namespace fibra::gui
