#pragma once

#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <string>

#include "fibra/testing/support.hpp"

namespace fibra::testing {

/// What a program left behind.
struct Ending {
  int status;  ///< −1 if it crashed or did not end in time.
  std::string output;
  std::string errors;

  QJsonObject json() const { return QJsonDocument::fromJson(output.c_str()).object(); }
};

/// Waits for a started program to end. A time of −1 is no limit.
inline Ending finish(QProcess& process, int milliseconds = kPatienceMilliseconds) {
  const bool exited =
      process.waitForFinished(milliseconds) && process.exitStatus() == QProcess::NormalExit;
  return {exited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
          process.readAllStandardError().toStdString()};
}

}  // namespace fibra::testing
