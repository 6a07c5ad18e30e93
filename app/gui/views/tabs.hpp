#pragma once

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

struct Tab {
  QString name;
  /// Null for a number's value, which is no view.
  std::unique_ptr<View> (*make)(SubjectPtr, QJsonObject);
};

/// The views that an item has, in their order.
std::vector<Tab> tabsOf(const Item& item, const Relatives& relatives = {});

/// All that it takes to draw a tab again, away from the screen and on any one thread.
struct ViewSource {
  Tab tab;
  SubjectPtr subject;
  QJsonObject state{};
  Selection selection{};

  std::unique_ptr<View> make() const;
};

}  // namespace fibra::gui
