#pragma once

#include <QJsonArray>
#include <QJsonObject>
#include <QStringList>
#include <memory>
#include <vector>

#include "fibra/gui/plots/figure.hpp"
#include "fibra/gui/plots/ticks.hpp"
#include "fibra/gui/views/task.hpp"
#include "fibra/project/item.hpp"

namespace fibra::gui {

/// An item with its bulk data at hand.
struct Subject {
  Item item;
  TensorPtr tensor;  ///< Null for a model.
  ModelPtr model;    ///< Null for a data set.
  std::vector<ModeAxis> axes;

  /// May read the project file.
  static std::shared_ptr<const Subject> load(const Item& item);
};

using SubjectPtr = std::shared_ptr<const Subject>;

/// One choice that a view offers.
struct Control {
  QString key;
  QString label;
  QStringList options;
  qint64 current = 0;
  /// Set if the control slices this mode. Then option 0 is all of it, and option k is index k − 1.
  const ModeAxis* sliced = nullptr;
  bool namesModes = false;  ///< Its options can be long, and are the first to be shortened.
};

/// What dragging with the left button does.
enum class Drag { Nothing, ZoomToRegion, Orbit, Slide };

/// One way of looking at an item. It holds the user's choices and turns them into a `Figure`; it
/// knows neither widgets nor VTK.
class View {
 public:
  View(SubjectPtr subject, QJsonObject state)
      : subject_(std::move(subject)), state_(std::move(state)) {}
  virtual ~View() = default;

  /// The choices and the zoom, for the project file.
  const QJsonObject& state() const { return state_; }
  virtual std::vector<Control> controls() const { return {}; }
  virtual void choose(const QString& key, qint64 option) { state_[key] = option; }

  /// The work that `figure` needs for this frame; empty if it has been asked for already. The
  /// task's completion must not run once the view is gone.
  virtual Task prepare(const Frame& /*frame*/) { return {}; }
  /// Is quick, and draws what has been prepared so far.
  virtual Figure figure(const Frame& frame) const = 0;

  virtual Drag drag() const { return Drag::Nothing; }
  virtual void zoom(const Frame& /*frame*/, QPointF /*around*/, double /*factor*/) {}
  virtual void zoomTo(const Frame& /*frame*/, const QRectF& /*region*/) {}
  virtual void pan(const Frame& /*frame*/, QPointF /*by*/) {}
  virtual void orbit(QPointF /*by*/) {}
  void resetZoom() { state_.remove("zoom"); }
  bool zoomed() const { return state_.contains("zoom"); }

 protected:
  const SubjectPtr& subject() const { return subject_; }
  /// A saved state may come from anywhere, so what is out of range gives `otherwise`.
  qint64 chosen(const QString& key, qint64 options, qint64 otherwise = 0) const;
  Control control(const QString& key, const QString& label, const QStringList& options,
                  qint64 otherwise = 0) const;
  double zoomPart(int part, double otherwise) const;
  void setZoom(const QJsonArray& parts) { state_["zoom"] = parts; }
  /// Whether `prepare` was last asked for something other than `request`.
  bool isNew(const QJsonArray& request);

 private:
  SubjectPtr subject_;
  QJsonObject state_;
  QJsonArray requested_;
};

std::unique_ptr<View> makePatternView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeCloudView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeModesView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeComponentsView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeFactorsView(SubjectPtr subject, QJsonObject state = {});

}  // namespace fibra::gui
