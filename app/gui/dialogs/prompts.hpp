#pragma once

#include <QStringList>
#include <functional>
#include <vector>

class QWidget;

/// Small dialogs. All return at once and answer through a callback, and none reads markup.
namespace fibra::gui {

inline constexpr const char* kTablePatterns = "*.csv *.tsv *.xlsx *.parquet *.jsonl *.ndjson *.log";

struct Answer {
  QString label;
  std::function<void()> action;
  bool destructive = false;
};

void inform(QWidget* parent, const QString& headline, const QString& text);
void showProblem(QWidget* parent, const QString& headline, const QString& reason);
/// The first answer is the default. Cancel is added, and does nothing.
void ask(QWidget* parent, const QString& question, const QString& explanation,
         const std::vector<Answer>& answers);

void chooseFilesToOpen(QWidget* parent, const QString& title, const QStringList& filters,
                       bool several, const std::function<void(const QStringList&)>& then);
/// A filter reads "FROSTT (*.tns)". A name typed without an extension gets that of the filter.
void chooseFileToSave(QWidget* parent, const QString& title, const QStringList& filters,
                      const QString& name, const std::function<void(const QString&)>& then);

void chooseFolder(QWidget* parent, const QString& title,
                  const std::function<void(const QStringList&)>& then);

}  // namespace fibra::gui
