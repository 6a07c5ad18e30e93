#pragma once

#include <QRandomGenerator>

#include "window_driver.hpp"

namespace fibra::testing {

/// Does whatever the window offers at the moment, without waiting for anything.
class RandomUser {
 public:
  /// The user opens the files of `folder`, and saves there.
  RandomUser(WindowDriver& driver, QString folder, unsigned seed);

  /// QT_LOGGING_RULES=fibra.random.debug=true names each action.
  void act();

 private:
  template <class T>
  const T& anyOf(const QList<T>& all) {
    return all[random_.bounded(all.size())];
  }
  bool chance(double share) { return random_.generateDouble() < share; }
  QPoint pointIn(const QWidget& widget);

  void answer(QWidget& dialog);
  void chooseFromMenu();
  void workControl(QWidget& scope);
  void point(QWidget& widget);

  WindowDriver& driver_;
  QString folder_;
  QRandomGenerator random_;
  QTimer popupCloser_;
};

}  // namespace fibra::testing
