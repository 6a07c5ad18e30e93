#pragma once

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/profile/run.hpp"
#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

/// Draws an axis for a scale of seconds, in the unit that suits what is in sight.
void drawTimeAxis(Drawing& drawing, const QRectF& area, const Scale& seconds, const Theme& theme);

/// Hides what has been scrolled above or below the area.
void coverMargins(Drawing& drawing, const QRectF& area, const Frame& frame);

/// Gives the longest kernels a colour each, the same in every plot of these runs.
class KernelColours {
 public:
  static constexpr std::size_t kNamed = 6;

  KernelColours(const Runs& runs, const Theme& theme);
  QColor of(const std::string& name) const;
  /// Those that have a colour of their own.
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  Theme theme_;
};

/// A view of runs along the time since each began.
class TimeView : public View {
 public:
  TimeView(Runs runs, QJsonObject state);

  Drag drag() const override { return Drag::Slide; }
  void zoom(const Frame& frame, QPointF around, double factor) override;
  void zoomTo(const Frame& frame, const QRectF& region) override;
  void pan(const Frame& frame, QPointF by) override;

 protected:
  static constexpr double kGutter = 104;

  const Runs& runs() const { return runs_; }
  /// From seconds to pixels.
  Scale time(const Frame& frame) const;
  /// Between a legend of this height and the time axis.
  QRectF areaBelow(double legendHeight, const Frame& frame) const;

 private:
  /// The stretch moved and sized to lie within the runs: its start and its length.
  std::pair<double, double> confined(double from, double length) const;
  void show(double from, double length);

  Runs runs_;
  double seconds_;
};

}  // namespace fibra::gui
