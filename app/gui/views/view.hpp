#pragma once

#include <QJsonArray>
#include <QJsonObject>
#include <QStringList>
#include <memory>
#include <vector>

#include "fibra/gui/plots/figure.hpp"
#include "fibra/gui/plots/numbers.hpp"
#include "fibra/gui/views/subject.hpp"
#include "fibra/gui/views/task.hpp"
#include "fibra/records/table.hpp"

namespace fibra::gui {

/// One choice that a view offers.
struct Control {
  QString key;
  QString label;
  QStringList options;
  qint64 current = 0;
  /// Set if the control slices this mode. Then option 0 is all of it, and option k is index k − 1.
  const ModeAxis* sliced = nullptr;
  bool namesModes = false;  ///< Its options can be long, and are the first to be shortened.
  /// Set for a field to type in, which has no options.
  std::optional<QString> text{};
  QString heading{};              ///< Of the slices, if they do more than slice.
  bool beside = false;            ///< It is in the side panel, under its heading, as slices are.
  qint64 steps = 0;               ///< Set for a slider from 0, which has no options.
  std::optional<qint64> upper{};  ///< Of a second slider, whose key ends in " to".
};

/// What dragging with the left button does.
enum class Drag { Nothing, ZoomToRegion, Orbit, Slide };

/// What a view shows in place of a figure.
struct Listing {
  TablePtr table;  ///< Null until it is prepared.
  std::function<bool(const Slices& place)> marked{};
  std::optional<std::size_t> rowToShow{};
};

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
  virtual void choose(const QString& key, qint64 option);
  /// Passes what has been chosen under `key` on to the states of the item's other tabs, by name.
  virtual void share(const QString& /*key*/, QJsonObject& /*tabs*/) const {}
  void type(const QString& key, const QString& text) { state_[key] = text; }
  /// The selection must lie within the subject.
  void select(Selection selection) { selection_ = std::move(selection); }
  /// For other names and relatives of the same bulk data.
  void setSubject(SubjectPtr subject) { subject_ = std::move(subject); }
  /// How to use the view, unless `drag` says it all.
  virtual QString hint() const { return {}; }

  /// The work that `figure` needs for this frame; empty if it has been asked for already. The
  /// task's completion must not run once the view is gone.
  virtual Task prepare(const Frame& /*frame*/) { return {}; }
  /// Is quick, and draws what has been prepared so far.
  /// In a frame as large as its extent, it draws all of it.
  virtual Figure figure(const Frame& frame) const = 0;
  /// What it plots of that, whether scrolled into sight or not.
  virtual Numbers numbers(const Frame& /*frame*/) const { return {}; }
  /// Set while it shows a table.
  virtual std::optional<Listing> listing() const { return {}; }

  virtual Drag drag() const { return Drag::Nothing; }
  virtual void zoom(const Frame& /*frame*/, QPointF /*around*/, double /*factor*/) {}
  virtual void zoomTo(const Frame& /*frame*/, const QRectF& /*region*/) {}
  virtual void pan(const Frame& /*frame*/, QPointF /*by*/) {}
  virtual void orbit(QPointF /*by*/) {}
  /// A formula for the cells that it is zoomed to. Empty if it shows all, or no cells.
  virtual std::string zoomedCells(const Frame& /*frame*/) const { return {}; }
  /// For each component, or empty where it has none to offer.
  virtual std::vector<std::string> proposedNames() const { return {}; }

  void resetZoom() { state_.remove("zoom"); }
  bool zoomed() const { return state_.contains("zoom"); }

 protected:
  const SubjectPtr& subject() const { return subject_; }
  const Selection& selection() const { return selection_; }
  /// A saved state may come from anywhere, so what is out of range gives `otherwise`.
  qint64 chosen(const QString& key, qint64 options, qint64 otherwise = 0) const;
  Control control(const QString& key, const QString& label, const QStringList& options,
                  qint64 otherwise = 0) const;
  /// A control for one of the subject's modes.
  Control modeControl(const QString& key, const QString& label, qint64 otherwise) const;
  /// A control for one of the relatives' models. The state keeps its id; without one, it is
  /// the selection's.
  Control modelControl(const QString& key, const QString& label) const;
  /// A control for an attribute of that mode, or of any. The state keeps its name, and the first
  /// option is `none`, unless that is empty.
  Control attributeControl(const QString& label, std::optional<std::size_t> mode,
                           const QString& none) const;
  /// Null if the control stands at none, or at an attribute that the mode lacks.
  AttributePtr attributeIn(const Control& control, std::size_t mode) const;
  Control field(const QString& key, const QString& label) const;
  void setState(const QString& key, const QJsonValue& value) { state_[key] = value; }

  double zoomPart(int part, double otherwise) const;
  void setZoom(const QJsonArray& parts) { state_["zoom"] = parts; }
  /// Whether `prepare` was last asked for something other than `request`.
  bool isNew(const QJsonArray& request);

 private:
  SubjectPtr subject_;
  QJsonObject state_;
  Selection selection_;
  QJsonArray requested_;
};

std::unique_ptr<View> makePatternView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeCloudView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeStructureView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeModesView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeComponentsView(SubjectPtr subject, QJsonObject state = {});
std::unique_ptr<View> makeFactorsView(SubjectPtr subject, QJsonObject state = {});

}  // namespace fibra::gui
