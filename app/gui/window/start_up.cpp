#include "fibra/gui/window/start_up.hpp"

#include <QApplication>
#include <QCommandLineParser>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace fibra::gui {
namespace {

/// What Qt says while it connects. Only its outcome tells whether that matters.
std::mutex remarksMutex;
QStringList remarks;

void describeOptions(QCommandLineParser& parser) {
  parser.setApplicationDescription("See and decompose sparse tensors.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("FILE", "A project, data sets or models to open.", "[FILE...]");
}

QString whyThereIsNoWindow() {
#if !defined(Q_OS_WIN) && !defined(Q_OS_MACOS)
  QStringList displays;
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY"}) {
    if (!qEnvironmentVariableIsEmpty(name)) displays << name + ('=' + qEnvironmentVariable(name));
  }
  if (displays.isEmpty()) return "there is no display. Neither DISPLAY nor WAYLAND_DISPLAY is set.";
  const QString said = remarks.join('\n');
  if (said.contains("could not connect to display") || said.contains("Failed to create wl_display"))
    return "the display is not running, or refuses Fibra (" + displays.join(", ") + ").";
#endif
  return "Qt cannot start.\n  " + remarks.join("\n  ");
}

void collectRemark(QtMsgType type, const QMessageLogContext& /*context*/, const QString& text) {
  const std::scoped_lock lock(remarksMutex);
  remarks << text.trimmed();
  if (type != QtFatalMsg) return;
  std::fprintf(stderr,
               "Fibra cannot open its window: %s\n"
               "fibra-cli does the same work without a window. See: fibra-cli --help\n",
               qPrintable(whyThereIsNoWindow()));
  std::_Exit(1);  // Qt is half made, and must not be taken down.
}

}  // namespace

void answerWithoutDisplay(int& argc, char** argv) {
  QCommandLineParser parser;
  describeOptions(parser);
  parser.parse(QStringList(argv, argv + argc));
  if (!parser.isSet("help") && !parser.isSet("help-all") && !parser.isSet("version")) return;
  parser.process(QCoreApplication(argc, argv));
}

std::unique_ptr<QApplication> connectToDisplay(int& argc, char** argv) {
  const QtMessageHandler usual = qInstallMessageHandler(collectRemark);
  auto application = std::make_unique<QApplication>(argc, argv);
  qInstallMessageHandler(usual);
  const std::scoped_lock lock(remarksMutex);
  for (const QString& remark : std::exchange(remarks, {})) qWarning("%s", qUtf8Printable(remark));
  return application;
}

QStringList filesToOpen(const QApplication& application) {
  QCommandLineParser parser;
  describeOptions(parser);
  parser.process(application);
  return parser.positionalArguments();
}

}  // namespace fibra::gui
