#pragma once

#include <QObject>
#include <functional>

#include "fibra/testing/support.hpp"

namespace fibra::testing {

/// The base of tests that open the real window. They have settings of their own and a locale with
/// a decimal comma, and are skipped without a display.
class WindowCase : public QObject {
  Q_OBJECT

 public:
  /// Stands for `main`.
  template <class Case>
  static int run(int argc, char** argv) {
    return run(argc, argv, [] { return std::make_unique<Case>(); });
  }

 protected:
  const Scratch& scratch() const { return scratch_; }

 private slots:
  void initTestCase();
  void init();

 private:
  static int run(int argc, char** argv, const std::function<std::unique_ptr<QObject>()>& make);

  Scratch scratch_;
};

}  // namespace fibra::testing
