#pragma once

#include "fibra/gui/profile/run.hpp"
#include "fibra/gui/views/view.hpp"

/// The plots of the Profile panel. Each takes one run or two.
namespace fibra::gui {

/// The timeline and the memory view zoom along time, and understand each other's state.
std::unique_ptr<View> makeTimelineView(Runs runs, QJsonObject state = {});
std::unique_ptr<View> makeMemoryView(Runs runs, QJsonObject state = {});

/// The traffic between the processes, and what each of them did.
std::unique_ptr<View> makeProcessesView(std::shared_ptr<const ClusterRun> run);

Figure rooflineFigure(const Runs& runs, const Frame& frame);
Figure sideBySideFigure(const Runs& runs, const Frame& frame);

/// These two are of a bench's item.
std::unique_ptr<View> makeSpeedUpsView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeRunsView(SubjectPtr subject, QJsonObject state = {});

/// A view that offers no choices.
std::unique_ptr<View> makeStillView(std::function<Figure(const Frame&)> figure);

}  // namespace fibra::gui
