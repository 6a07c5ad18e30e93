#pragma once

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

/// Of a sweep.
std::unique_ptr<View> makeRanksView(SubjectPtr subject, QJsonObject state = {});
/// Of a model whose modes have ranks of their own, and a core as its first part.
std::unique_ptr<View> makeCoreView(SubjectPtr subject, QJsonObject state = {});
/// Of a PARAFAC2 model.
std::unique_ptr<View> makeProfilesView(SubjectPtr subject, QJsonObject state = {});
/// Of a model whose data is among its relatives.
std::unique_ptr<View> makeResidualsView(SubjectPtr subject, QJsonObject state = {});
/// Of a data set; or of a CP model beside its data, those behind the selected component.
std::unique_ptr<View> makeEntriesView(SubjectPtr subject, QJsonObject state = {});
/// Of a CP model with another among its relatives.
std::unique_ptr<View> makeCompareView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeScoresView(SubjectPtr subject, QJsonObject state = {});
/// These three are of a CP model, and the last of one that has been validated.
std::unique_ptr<View> makeUnusualView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeMapsView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeValidationView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makePredictView(SubjectPtr subject, QJsonObject state = {});

}  // namespace fibra::gui
