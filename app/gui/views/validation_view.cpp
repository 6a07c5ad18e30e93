#include <numeric>

#include "fibra/findings/validation.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/views/component_rows.hpp"
#include "fibra/gui/views/model_views.hpp"

namespace fibra::gui {
namespace {

class ValidationView : public ComponentRows {
 public:
  using ComponentRows::ComponentRows;

  std::vector<Control> controls() const override { return {whatControl(), styleControl()}; }

  QString hint() const override {
    return "Point at a component’s name for its cosine in each mode.";
  }

  Task prepare(const Frame& /*frame*/) override {
    if (!isNew({true}) || !subject()->validation) return {};
    return [this, model = subject()](const Job& job) -> Completion {
      const auto shared = [](Table table) {
        return std::make_shared<const Table>(std::move(table));
      };
      const ValidationPtr& found = model->validation;
      return [this, all = summarize(*model, {}, job),
              cosines =
                  found->halves.empty() ? nullptr : shared(cosineTable(found, model->model->modes)),
              bands = found->resamples == 0 ? nullptr : shared(bandTable(found, model->cp))] {
        summaries_ = all;
        cosines_ = cosines;
        bands_ = bands;
      };
    };
  }

  Figure figure(const Frame& frame) const override {
    if (!subject()->validation)
      return messageFigure(frame, "The validation cannot be read. Run it again.");
    return ComponentRows::figure(withoutSplitMode(frame));
  }

  std::optional<Listing> listing() const override {
    if (whatControl().current % 2 == 0) return std::nullopt;
    return Listing{showsHalves() ? cosines_ : bands_};
  }

 protected:
  Summaries summaries() const override { return summaries_; }

  std::vector<std::size_t> rows() const override {
    std::vector<std::size_t> all(subject()->cp->rank());
    std::iota(all.begin(), all.end(), std::size_t{0});
    return all;
  }

  QString caption() const override {
    return showsHalves() ? qt(cosines_->caption) + " Thin marks are the halves."
                         : qt(bands_->caption);
  }

  Heading headingOf(std::size_t component) const override {
    Heading heading{{}, {}, {{"Component", countText(component + 1)}}};
    if (!showsHalves()) return heading;
    const std::size_t others = subject()->axes.size() - 1;
    double lowest = 1;
    for (std::size_t row = component * others; row < (component + 1) * others; ++row) {
      const double cosine = std::get<double>(cosines_->columns[2].at(row));
      lowest = std::min(lowest, cosine);
      heading.facts.emplace_back(
          "Cosine in " + qt(std::get<std::string>(cosines_->columns[1].at(row))),
          QString::number(cosine, 'f', 3));
    }
    heading.lines = {
        "lowest cosine " + QString::number(std::floor(1000 * lowest) / 1000, 'f', 3),
        lowest >= subject()->validation->limit ? "the halves agree" : "not pinned down"};
    return heading;
  }

  LoadingPlot plotOf(std::size_t component, std::size_t mode) const override {
    LoadingPlot plot = ComponentRows::plotOf(component, mode);
    const Validation& found = *subject()->validation;
    if (mode == found.mode) return plot;
    if (!showsHalves()) plot.band = {&found.band[0][mode], &found.band[1][mode]};
    for (std::size_t k = 0; showsHalves() && k < found.halves.size(); ++k)
      plot.overlays.push_back(&found.halves[k][mode]);
    return plot;
  }

 private:
  /// Each plot is followed by its table.
  Control whatControl() const {
    const ValidationPtr& found = subject()->validation;
    QStringList options;
    if (!found || !found->halves.empty()) options << "the halves" << "their cosines";
    if (found && found->resamples > 0) options << "bands" << "their numbers";
    return control("what", "Compare", options);
  }

  bool showsHalves() const {
    return !subject()->validation ||
           (!subject()->validation->halves.empty() && whatControl().current < 2);
  }

  Frame withoutSplitMode(Frame frame) const {
    frame.leftOut << subject()->axes[subject()->validation->mode].title;
    return frame;
  }

  Summaries summaries_;
  TablePtr cosines_;
  TablePtr bands_;
};

}  // namespace

std::unique_ptr<View> makeValidationView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<ValidationView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
