#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/expression/expression_editor.hpp"
#include "fibra/gui/expression/outcome_pane.hpp"
#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/gui/window/main_window.hpp"

namespace fibra::gui {

void MainWindow::connectEditor() {
  const auto leave = [this] {
    closeEditor();
    tree_->setFocus();
  };
  connect(editor_->outcome(), &OutcomePane::closeWanted, this, leave);
  connect(editor_->outcome(), &OutcomePane::resultWanted, this, [this, leave](ItemId id) {
    tree_->select({id});
    leave();
  });

  // The editor gives way when the user moves the selection.
  connect(tree_, &ProjectTree::pressed, this, &MainWindow::closeEditor);
  connect(tree_, &ProjectTree::selectionMoved, this, [this] {
    if (tree_->hasFocus())
      QMetaObject::invokeMethod(this, &MainWindow::closeEditor, Qt::QueuedConnection);
  });
  connect(&document_, &Document::replaced, this, &MainWindow::closeEditor);
}

void MainWindow::openEditor() {
  const Item* source = selectedData();
  editor_->setData(source != nullptr ? source->id : kNoItem);
  editing_ = true;
  commands_["Enlarge Profile"]->setChecked(false);
  updateCommands();
  editor_->setFocus();
}

void MainWindow::closeEditor() {
  editing_ = false;
  updateCommands();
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
