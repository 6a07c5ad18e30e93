#pragma once

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

/// Of a sweep.
std::unique_ptr<View> makeRanksView(SubjectPtr subject, QJsonObject state = {});
/// Of a Tucker model.
std::unique_ptr<View> makeCoreView(SubjectPtr subject, QJsonObject state = {});
/// Of a model whose data is among its relatives.
std::unique_ptr<View> makeResidualsView(SubjectPtr subject, QJsonObject state = {});
/// Of such a CP model: the entries behind the selected component.
std::unique_ptr<View> makeEntriesView(SubjectPtr subject, QJsonObject state = {});
/// Of a CP model with another among its relatives.
std::unique_ptr<View> makeCompareView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makePredictView(SubjectPtr subject, QJsonObject state = {});

/// How many entries stand for a component.
inline constexpr std::size_t kEntriesBehind = 500;

}  // namespace fibra::gui
