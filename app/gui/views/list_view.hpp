#pragma once

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

/// A view whose rows are shown by the window's table. It draws nothing itself.
class ListView : public View {
 public:
  using View::View;

  Figure figure(const Frame& /*frame*/) const override { return {}; }
  /// The rows that meet the selected place are marked.
  std::optional<Listing> listing() const override;

 protected:
  /// For `prepare`. `make` runs on another thread, and the text of its `Error` is shown instead.
  Task listTask(const QJsonArray& request, std::function<Table(const Job&)> make);

 private:
  TablePtr table_;
};

}  // namespace fibra::gui
