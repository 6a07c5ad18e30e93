#include "fibra/gui/views/tabs.hpp"

#include "fibra/gui/views/fit_view.hpp"

namespace fibra::gui {

std::vector<Tab> tabsOf(const Item& item, const Relatives& /*relatives*/) {
  if (item.dataFacts() != nullptr) {
    return {{"Pattern", makePatternView},
            {"3-D", makeCloudView},
            {"Modes", makeModesView},
            {"Entries", nullptr}};
  }
  return {{"Components", makeComponentsView}, {"Factors", makeFactorsView}, {"Fit", makeFitView}};
}

std::unique_ptr<View> ViewSource::make() const {
  std::unique_ptr<View> view = tab.make(subject, state);
  view->select(selection);
  return view;
}

}  // namespace fibra::gui
