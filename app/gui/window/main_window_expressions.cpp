#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/expression/expression_editor.hpp"
#include "fibra/gui/expression/outcome_pane.hpp"
#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/gui/window/main_window.hpp"

namespace fibra::gui {

void MainWindow::connectExpressions() {
  connect(actions_.expression, &QAction::triggered, this, &MainWindow::openEditor);
  const auto leave = [this] {
    closeEditor();
    tree_->setFocus();
  };
  connect(editor_->outcome(), &OutcomePane::closeWanted, this, leave);
  connect(editor_->outcome(), &OutcomePane::resultWanted, this, [this, leave](ItemId id) {
    tree_->select({id});
    leave();
  });

  // The editor stays while its own runs move the selection, and gives way when the user does.
  connect(&editor_->evaluator(), &Evaluator::runStarted, this, &MainWindow::showNewJob);
  connect(&editor_->evaluator(), &Evaluator::runEnded, this,
          [this](JobId job, ItemId result) { showNewItem(result, shown_.job == job); });
  connect(tree_, &ProjectTree::pressed, this, &MainWindow::closeEditor);
  connect(tree_, &ProjectTree::selectionMoved, this, [this] {
    if (tree_->hasFocus())
      QMetaObject::invokeMethod(this, &MainWindow::closeEditor, Qt::QueuedConnection);
  });
  connect(&items_, &ItemCommands::runStarted, this, &MainWindow::closeEditor);
  connect(&data_, &DataCommands::runStarted, this, &MainWindow::closeEditor);
  connect(&files_, &FileCommands::itemOpened, this, &MainWindow::closeEditor);
  connect(&document_, &Document::replaced, this, &MainWindow::closeEditor);
}

void MainWindow::openEditor() {
  const Item* source = selectedData();
  editor_->setData(source != nullptr ? source->id : kNoItem);
  editing_ = true;
  actions_.enlargeProfile->setChecked(false);
  updateActions();
  editor_->setFocus();
}

void MainWindow::closeEditor() {
  editing_ = false;
  updateActions();
}

void MainWindow::evaluateAgain(const Item& result) {
  try {
    editor_->setRequest(ExpressionRequest::repeating(result, document_.project()));
  } catch (const Error& error) {
    editor_->setRequest({result.recipe.input, result.recipe.arguments});
    showProblem(this, "This expression needs another operand.", qt(error.what()));
  }
  openEditor();
}

}  // namespace fibra::gui
