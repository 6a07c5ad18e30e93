#pragma once

#include <QDialog>

#include "fibra/gui/plots/text.hpp"

class QFormLayout;
class QPushButton;

namespace fibra::gui {

/// Where an installed copy keeps the notices of its libraries. Empty if the file is not there.
QString noticesBeside(const QString& programFolder);

/// Versions and devices, to be copied into a bug report.
class AboutDialog : public QDialog {
 public:
  AboutDialog(QWidget* parent, const QString& noticesPath);

  /// The facts can be copied once they are `complete`.
  void setFacts(const Facts& facts, bool complete);

 private:
  void showNotices(const QString& path);

  Facts facts_;
  QFormLayout* form_;
  QPushButton* copy_;
};

}  // namespace fibra::gui
