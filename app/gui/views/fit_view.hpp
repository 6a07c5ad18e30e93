#pragma once

#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

/// The fit after each iteration of a run, finished or not.
struct FitHistory {
  std::vector<double> fits;
  QString status;                        ///< Why it stopped, or what it is doing.
  std::vector<double> logLikelihoods{};  ///< Of a Poisson model, beside `fits`.
  /// What each start ended with: its log-likelihood if there is one, or else its fit.
  std::vector<double> starts{};
  std::vector<double> deviancesExplained{};  ///< Of a Poisson model, beside `fits`.

  static FitHistory of(const Item& model);
};

/// Draws the history as it is at each moment; it must outlive the view.
std::unique_ptr<View> makeFitView(const FitHistory* history);
/// The course of a finished model's fit.
std::unique_ptr<View> makeFitView(SubjectPtr subject, QJsonObject state = {});

/// The share explained alone, small.
Drawing convergenceDrawing(const FitHistory& history, const Frame& frame);

}  // namespace fibra::gui
