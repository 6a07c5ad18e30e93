#pragma once

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/views/subject.hpp"

namespace fibra::gui {

/// What a report says beside the model's figures.
struct ReportFacts {
  Facts data;
  Facts options;
  Facts result;
  QString command;  ///< Empty if none can make the model again.
  /// From the source file to the model's data: each item's name, and how it was made.
  std::vector<std::pair<QString, Facts>> chain{};
};

/// One HTML page that needs no other file.
QByteArray renderReport(const SubjectPtr& model, const ReportFacts& facts, const Job& job = {});

}  // namespace fibra::gui
