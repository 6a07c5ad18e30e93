#include <QApplication>

#include "fibra/base/stop_signals.hpp"
#include "fibra/devices/program_devices.hpp"
#include "fibra/gui/window/application.hpp"
#include "fibra/gui/window/main_window.hpp"
#include "fibra/gui/window/start_up.hpp"

int main(int argc, char** argv) {
  using namespace fibra::gui;
  prepareApplication();
  answerWithoutDisplay(argc, argv);
  const auto application = connectToDisplay(argc, argv);
  const QStringList files = filesToOpen(*application);

  MainWindow window(fibra::programDevices());
  // The window is not closed, so its autosave stays. Its jobs stop, and leave no partial file.
  const fibra::StopSignals signalled(
      [] { QMetaObject::invokeMethod(qApp, [] { QApplication::exit(1); }, Qt::QueuedConnection); });
  window.show();
  window.open(files);
  window.offerRecovery();
  return QApplication::exec();
}
