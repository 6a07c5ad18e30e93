#pragma once

#include <QPolygonF>
#include <QStringList>
#include <optional>
#include <vector>

#include "fibra/records/expression_run.hpp"

namespace fibra::gui {

/// Where the parts of a plan's graph lie. The steps go down one column in the order that they run,
/// and each operand stands to the left of the first that reads it. What is read again later
/// travels down a lane: an operand's on the left of the steps, a result's on their right.
struct PlanLayout {
  static constexpr double kPadding = 9;
  static constexpr double kLine = 17;
  static constexpr double kSmallLine = 15;

  struct Box {
    std::size_t step = 0;
    QRectF area;
    QStringList formula{};  ///< Its lines. An operand at the left has none.
  };
  struct Arrow {
    QPolygonF points;
    std::optional<std::size_t> lane{};
    bool branches = false;  ///< Off another arrow, at its first point.
  };
  /// A line of text above or below the graph.
  struct Note {
    enum class Kind { Heading, Text, Muted, Warning };

    QString text;
    QPointF at;
    Kind kind = Kind::Text;
  };

  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
  std::vector<Note> notes;
  QSizeF extent;
};

PlanLayout layOutPlan(const ExpressionRun& plan, double width);

}  // namespace fibra::gui
