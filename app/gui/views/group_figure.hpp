#pragma once

#include "fibra/findings/groups.hpp"
#include "fibra/gui/plots/numbers.hpp"
#include "fibra/gui/views/subject.hpp"

namespace fibra::gui {

/// Each component's scores by group or against a number, at the size of a picture.
struct GroupPicture {
  static constexpr std::size_t kMostGroups = 60;

  /// The median, the quartiles, and the furthest scores within 1.5 times their distance.
  struct Box {
    std::array<double, 5> marks{};
    std::size_t count = 0;
  };
  struct Panel {
    std::vector<Box> boxes{};  ///< By group.
    std::pair<double, double> range{};
  };

  Scores scores;
  std::shared_ptr<const Grouping> grouping;
  std::vector<Panel> panels{};  ///< By component. Empty if there are too many groups.
  std::vector<Index> drawn{};   ///< The labels that get a point: all, or an even sample.
  std::pair<double, double> numbers{HUGE_VAL, -HUGE_VAL};  ///< The range of the attribute.

  GroupPicture(Scores of, const Attribute& attribute, const Job& job);

  Numbers table(const Subject& model) const;
};

Figure groupFigure(const std::shared_ptr<const GroupPicture>& picture, const Subject& model,
                   const Selection& selection, const Frame& frame);

}  // namespace fibra::gui
