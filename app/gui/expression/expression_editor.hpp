#pragma once

#include <QSplitter>
#include <QTimer>

#include "fibra/gui/dialogs/parameter_fields.hpp"
#include "fibra/gui/expression/evaluator.hpp"

class QLabel;
class QPushButton;
class QToolButton;

namespace fibra::gui {

class ExamplesMenu;
class ExpressionEdit;
class OutcomePane;
class SuggestionList;

/// The page for working on an expression: its text and options, the items that it can name, and
/// beside them its plan, which follows each edit. The document keeps the text.
class ExpressionEditor : public QSplitter {
  Q_OBJECT

 public:
  ExpressionEditor(Document& document, Jobs& jobs, Runner& runner);

  /// The data set that the examples are for.
  void setData(ItemId id);
  /// Takes the place of the text and the options.
  void setRequest(const ExpressionRequest& request);
  void setTheme(const Theme& theme);
  /// Sets the options whose preference has changed.
  void followPreferences();

  const Evaluator& evaluator() const { return evaluator_; }
  OutcomePane* outcome() const { return outcome_; }
  /// Whether what it shows is yet to follow an edit.
  bool busy() const;

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  /// Of the text, the options and the items as they are now.
  enum class State { Unchecked, Impossible, Possible };

  QWidget* makeWritingSide();
  void connectParts();
  void setArguments(const Arguments& arguments);
  /// Throws `UsageError`.
  ExpressionRequest request() const;
  void followItems();
  void startAfresh();

  void checkSoon();
  void check();
  void showVerdict(const ExpressionVerdict& verdict);
  void run();
  void showResult(ItemId id);
  void say(const QString& text, const char* role);
  void updateRunButton();

  Document& document_;
  Evaluator evaluator_;
  ParameterFields fields_;
  ExpressionEdit* edit_;
  SuggestionList* items_;
  ExamplesMenu* examples_;
  QPushButton* run_;
  QWidget* advanced_;
  QToolButton* fold_;
  QLabel* verdict_;
  OutcomePane* outcome_;

  QString text_;
  Arguments preferred_;  ///< As last seen.
  ItemId data_ = kNoItem;
  std::vector<std::pair<ItemId, std::string>> names_;  ///< Of the items, as last seen.
  State state_ = State::Unchecked;
  bool runOnceChecked_ = false;
  bool editedSinceRun_ = false;
  QTimer pause_;  ///< Ends when the typing has stopped.
  QTimer slow_;   ///< Ends when a check has run too long for the last verdict to stay.
};

}  // namespace fibra::gui
