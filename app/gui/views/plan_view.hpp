#pragma once

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

using PlanPtr = std::shared_ptr<const ExpressionRun>;

/// The steps as a graph, over the written form and the rewrites.
std::unique_ptr<View> makeViewOfPlan(PlanPtr plan);
/// Of the result of an expression.
std::unique_ptr<View> makePlanView(SubjectPtr subject, QJsonObject state = {});

/// A plan's steps, device, time and memory, in a few sentences.
QString planSummary(const ExpressionRun& plan);
/// "365 × 24", or "a number".
QString shapeText(const Shape& shape);
QStringList listOf(const std::vector<std::string>& texts);

}  // namespace fibra::gui
