#pragma once

#include <QListView>

#include "fibra/gui/expression/suggestions.hpp"

class QStandardItemModel;

namespace fibra::gui {

/// A row for each suggestion: its text at the left, and its detail at the right.
class SuggestionList : public QListView {
 public:
  SuggestionList(const QString& name, const QString& accessibleName);

  void setSuggestions(std::vector<Suggestion> suggestions);
  const Suggestion& at(const QModelIndex& index) const { return suggestions_.at(index.row()); }
  /// The list's own model. A completer gives the view another, with the same rows.
  QAbstractItemModel* rows() const;

 private:
  std::vector<Suggestion> suggestions_;
  QStandardItemModel* rows_;
};

}  // namespace fibra::gui
