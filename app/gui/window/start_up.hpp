#pragma once

#include <QStringList>
#include <memory>

class QApplication;

/// From the command line to a connection with the display.
namespace fibra::gui {

/// Answers --help and --version, which need no display, and then ends the program.
void answerWithoutDisplay(int& argc, char** argv);

/// Where Qt would abort for want of a display, this says why and ends the program with status 1.
std::unique_ptr<QApplication> connectToDisplay(int& argc, char** argv);

/// Ends the program if the command line is wrong.
QStringList filesToOpen(const QApplication& application);

}  // namespace fibra::gui
