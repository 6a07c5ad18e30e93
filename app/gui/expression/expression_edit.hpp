#pragma once

#include <QPlainTextEdit>
#include <optional>

#include "fibra/expression/language/tokens.hpp"
#include "fibra/gui/expression/suggestions.hpp"
#include "fibra/gui/plots/theme.hpp"
#include "fibra/project/project.hpp"

class QCompleter;

namespace fibra::gui {

class SuggestionList;

/// The field that an expression is typed in, with its colours and completion.
class ExpressionEdit : public QPlainTextEdit {
  Q_OBJECT

 public:
  /// The project must outlive it.
  explicit ExpressionEdit(const Project& project);

  void setTheme(const Theme& theme);
  /// In one step that can be undone.
  void replaceText(const QString& text);
  /// At the cursor, in place of the selection or of so many characters before it.
  void insert(const Suggestion& suggestion, int replaced = 0);
  /// Underlines a place in the text as it is now, or none.
  void markProblem(std::optional<expression::Place> place);

 signals:
  /// By Ctrl+Return.
  void runWanted();

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  bool focusNextPrevChild(bool next) override;

 private:
  class Highlighter;

  void suggest(bool asked);

  const Project& project_;
  Highlighter* highlighter_;
  QCompleter* completer_;
  SuggestionList* suggestions_;
  int replaced_ = 0;
};

}  // namespace fibra::gui
