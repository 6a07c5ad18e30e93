#include <QApplication>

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
  window.show();
  window.open(files);
  window.offerRecovery();
  return QApplication::exec();
}
