#include "fibra/gui/views/tabs.hpp"

#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/gui/views/fit_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/gui/views/plan_view.hpp"
#include "fibra/models/parafac2_model.hpp"

namespace fibra::gui {

std::vector<Tab> tabsOf(const Item& item, const Relatives& relatives) {
  if (item.isNumber()) return {{"Value", nullptr}, {"Plan", makePlanView}};
  if (item.record.bench) return {{"Speed-ups", makeSpeedUpsView}, {"Runs", makeRunsView}};
  std::vector<Tab> tabs;
  if (item.dataFacts() != nullptr) {
    tabs = {{"Pattern", makePatternView},
            {"3-D", makeCloudView},
            {"Modes", makeModesView},
            {"Entries", makeEntriesView},
            {"Structure", makeStructureView}};
    if (item.record.expression) tabs.push_back({"Plan", makePlanView});
    return tabs;
  }
  if (item.record.sweep) tabs.push_back({"Ranks", makeRanksView});
  if (!item.kind()->sharesComponents) tabs.push_back({"Core", makeCoreView});
  tabs.push_back({"Components", makeComponentsView});
  if (item.kind() == &Parafac2Model::kKind) tabs.push_back({"Profiles", makeProfilesView});
  tabs.push_back({"Factors", makeFactorsView});
  tabs.push_back({"Fit", makeFitView});
  if (relatives.data) tabs.push_back({"Residuals", makeResidualsView});
  tabs.push_back({"Scores", makeScoresView});
  if (item.isCpModel()) tabs.push_back({"Unusual", makeUnusualView});
  if (item.isCpModel() && item.shape.size() > 1) tabs.push_back({"Maps", makeMapsView});
  if (item.annotations.validation) tabs.push_back({"Validation", makeValidationView});
  if (relatives.data && item.isCpModel()) tabs.push_back({"Entries", makeEntriesView});
  if (!relatives.models.empty() && item.isCpModel()) tabs.push_back({"Compare", makeCompareView});
  tabs.push_back({"Predict", makePredictView});
  return tabs;
}

std::unique_ptr<View> ViewSource::make() const {
  std::unique_ptr<View> view = tab.make(subject, state);
  view->select(selection);
  return view;
}

}  // namespace fibra::gui
