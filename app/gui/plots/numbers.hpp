#pragma once

#include <QStringList>
#include <variant>
#include <vector>

namespace fibra::gui {

/// What a view plots, as a table. An empty text stands for a value that is missing.
struct Numbers {
  using Row = std::vector<std::variant<double, QString>>;

  QStringList headings;
  std::vector<Row> rows;  ///< Each as long as `headings`.
};

}  // namespace fibra::gui
