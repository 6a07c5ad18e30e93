#include <mutex>

#include "fibra/gui/plots/scatter_figure.hpp"
#include "fibra/gui/views/list_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/models/tables.hpp"
#include "fibra/operations/models/beside_data.hpp"

namespace fibra::gui {
namespace {

using SlicesPtr = std::shared_ptr<const SliceResiduals>;

FittedModel fittedOf(const Subject& model) {
  return fittedModel(model.item, model.relatives.data.value());
}

/// The residuals of the mode that was last asked for. Tasks share it.
class SliceCache {
 public:
  SlicesPtr of(const Subject& model, std::size_t mode, const Job& job) {
    const std::scoped_lock lock(mutex_);
    if (!slices_ || mode_ != mode) {
      slices_ = std::make_shared<const SliceResiduals>(
          sliceResiduals(*model.relatives.data->tensor(), fittedOf(model), mode, job));
      mode_ = mode;
    }
    return slices_;
  }

 private:
  std::mutex mutex_;
  std::size_t mode_ = 0;
  SlicesPtr slices_;
};

class ResidualsView : public ListView {
 public:
  using ListView::ListView;

  std::vector<Control> controls() const override {
    std::vector<Control> controls{
        control("show", "Show", {"entries", "slices", "slices against leverage"})};
    if (shown() != kEntries) controls.push_back(modeControl("mode", "Mode", 0));
    return controls;
  }

  QString hint() const override {
    return "Click an entry or a slice to select it. Then it can be left out of a new fit.";
  }

  Task prepare(const Frame& /*frame*/) override {
    const SubjectPtr model = subject();
    if (shown() == kEntries) {
      return listTask({kEntries}, [model](const Job& job) {
        return residualTable(model->relatives.data->tensor(job), fittedOf(*model));
      });
    }
    const qint64 n = mode();
    if (shown() == kSlices) {
      return listTask({kSlices, n}, [model, n, cache = cache_](const Job& job) {
        return sliceTable(fittedOf(*model), n, cache->of(*model, n, job));
      });
    }
    if (!isNew({kScatter, n})) return {};
    scatter_.reset();
    return [this, model, n, cache = cache_](const Job& job) -> Completion {
      const SlicesPtr slices = cache->of(*model, n, job);
      const auto placeOf = [&](Index i) {
        return std::pair(slices->leverage[i], slices->misfit[i]);
      };
      auto scatter = std::make_shared<const Scatter>(
          makeScatter(model->item.shape[n], placeOf, kScatterGrid, job));
      return [this, slices, scatter] {
        slices_ = slices;
        scatter_ = scatter;
      };
    };
  }

  Figure figure(const Frame& frame) const override {
    Figure figure;
    if (scatter_ && shown() == kScatter) addScatter(figure, {{}, frame.size}, plot(), frame.theme);
    return figure;
  }

  std::optional<Listing> listing() const override {
    return shown() != kScatter ? ListView::listing() : std::nullopt;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    return scatter_ ? plot().numbers() : Numbers();
  }

 private:
  /// As the state numbers them.
  enum Shown { kEntries, kSlices, kScatter };

  qint64 shown() const { return chosen("show", 3); }
  qint64 mode() const { return chosen("mode", std::ssize(subject()->axes)); }

  ScatterPlot plot() const {
    const std::size_t n = mode();
    ScatterPlot scatter{scatter_, n, subject()->axes[n], "Leverage",
                        fittedOf(*subject()).loss->title};
    if (const auto i = selection().indexIn(n))
      scatter.selected = {*i, slices_->leverage[*i], slices_->misfit[*i]};
    return scatter;
  }

  std::shared_ptr<SliceCache> cache_ = std::make_shared<SliceCache>();
  SlicesPtr slices_;
  std::shared_ptr<const Scatter> scatter_;
};

}  // namespace

std::unique_ptr<View> makeResidualsView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<ResidualsView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
