#include "fibra/gui/commands/help_commands.hpp"

#include <QApplication>
#include <QPointer>
#include <QScreen>
#include <QSysInfo>

#include "fibra/gui/canvas/canvas.hpp"
#include "fibra/gui/canvas/open_gl.hpp"
#include "fibra/gui/help/about_dialog.hpp"
#include "fibra/gui/help/guide_window.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/operations/devices/system_report.hpp"

namespace fibra::gui {
namespace {

Facts windowFacts(const QScreen& screen) {
  const OpenGl& openGl = OpenGl::found();
  return {{"Qt", qVersion()},
          {"VTK", Canvas::vtkRelease()},
          {"System", QString("%1 (%2 %3), %4")
                         .arg(QSysInfo::prettyProductName(), QSysInfo::kernelType(),
                              QSysInfo::kernelVersion(), QSysInfo::currentCpuArchitecture())},
          {"Display", QString("%1, %2 × %3 at scale %4")
                          .arg(QApplication::platformName())
                          .arg(screen.size().width())
                          .arg(screen.size().height())
                          .arg(screen.devicePixelRatio())},
          {"OpenGL", (openGl.description.isEmpty() ? "none" : openGl.description) +
                         (openGl.suitsVtk ? "" : "; plots are drawn without it") +
                         (prefersOpenGl() ? "" : "; turned off in Preferences")}};
}

void append(Facts& facts, const ReportRows& rows) {
  for (const auto& [name, value] : rows) facts.emplace_back(qt(name), qt(value));
}

}  // namespace

HelpCommands::HelpCommands(QWidget* window, std::shared_ptr<const Devices> devices)
    : window_(window), devices_(std::move(devices)) {}

HelpCommands::~HelpCommands() = default;

void HelpCommands::showGuide() {
  if (!guide_) guide_ = std::make_unique<GuideWindow>();
  guide_->setWindowState(guide_->windowState() & ~Qt::WindowMinimized);
  guide_->show();
  guide_->raise();
  guide_->activateWindow();
}

void HelpCommands::showAbout() {
  const QPointer box = new AboutDialog(window_, noticesBeside(QApplication::applicationDirPath()));
  const Facts own = windowFacts(*window_->screen());
  Facts waiting = own;
  waiting.emplace_back("Devices", "Looking for a GPU…");
  box->setFacts(waiting, false);
  box->open();
  connect(&examining_, &LatestTask::failed, box, [box, own](const QString& reason) {
    Facts facts = own;
    facts.emplace_back("Devices", reason);
    box->setFacts(facts, true);
  });
  // Even the version of HDF5 must wait for a save that is using the library.
  examining_.run([box, own, devices = devices_](const Job& /*job*/) -> Completion {
    Facts facts;
    append(facts, versionRows());
    facts.insert(facts.end(), own.begin(), own.end());
    append(facts, deviceRows(*devices));
    facts.emplace_back("Computing on",
                       deviceFor(storedPreferences(), *devices->cpu(), devices->gpu()).text);
    return [box, facts] {
      if (box) box->setFacts(facts, true);
    };
  });
}

}  // namespace fibra::gui
