#pragma once

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

/// A ranked table, one of whose columns is also drawn as bars.
struct List {
  QString caption;  ///< It stands alone if there is no row.
  Numbers table{};
  std::vector<Pick> picks{};  ///< Beside the rows.
  std::size_t barColumn = 0;

  /// Headings for the modes, and then `others`.
  static List ofCells(QString caption, const std::vector<ModeAxis>& axes, const QStringList& others,
                      qsizetype bar);
  void addCell(const std::vector<ModeAxis>& axes, std::span<const Index> cell,
               const Numbers::Row& values);
};

/// A view that shows a list, of which it draws the rows in sight.
class ListView : public View {
 public:
  using View::View;

  Figure figure(const Frame& frame) const override;
  Numbers numbers(const Frame& /*frame*/) const override {
    return list_ ? list_->table : Numbers();
  }

 protected:
  /// For `prepare`. `make` runs on another thread, and the text of its `Error` is shown instead.
  Task listing(const QJsonArray& request, std::function<List(const Job&)> make);

 private:
  std::shared_ptr<const List> list_;
};

}  // namespace fibra::gui
