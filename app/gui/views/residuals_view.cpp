#include <cmath>
#include <mutex>
#include <numeric>

#include "fibra/gui/plots/scatter_figure.hpp"
#include "fibra/gui/views/list_view.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/models/entries.hpp"
#include "fibra/models/residuals.hpp"
#include "fibra/tensor/ranking.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostListed = 200;

using SlicesPtr = std::shared_ptr<const SliceResiduals>;

FittedModel fittedOf(const Subject& model) {
  const auto& run = model.item.modelFacts()->run;
  return {model.model, model.tucker, run && run->method == CpMethod::Poisson,
          run ? run->absentUnknown : model.relatives.data->dataFacts()->absentUnknown};
}

QString misfitName(const FittedModel& fitted) {
  return fitted.poisson ? "Deviance" : "Squared error";
}

List entryList(const Subject& model, const Job& job) {
  const TensorPtr tensor = model.relatives.data->tensor();
  const FittedModel fitted = fittedOf(model);
  List list = List::ofCells(
      fitted.poisson ? "The entries that surprise the model most. A residual is the signed root of "
                       "the deviance."
                     : "The entries that the model misses most. A residual is the value less the "
                       "model’s.",
      model.axes, {"Value", "Model", "Residual"}, 2);
  for (const std::size_t entry : surprisingEntries(*tensor, fitted, kMostListed, job)) {
    const std::vector<Index> cell = cellOf(*tensor, entry);
    const double value = tensor->values()[entry];
    const double expected = fitted.valueAt(cell);
    list.addCell(model.axes, cell, {value, expected, fitted.residual(value, expected)});
  }
  return list;
}

/// As the state numbers them.
enum SliceOrder { kByMisfit, kByMisfitPerEntry, kByLeverage };

List sliceList(const Subject& model, std::size_t mode, const SliceResiduals& slices, qint64 order,
               const Job& job) {
  const ModeAxis& axis = model.axes[mode];
  const FittedModel fitted = fittedOf(model);
  const double total = std::reduce(slices.misfit.begin(), slices.misfit.end());
  const auto perEntry = [&](std::size_t i) {
    return slices.misfit[i] / static_cast<double>(std::max<std::uint64_t>(slices.entries[i], 1));
  };
  const auto score = [&](std::size_t i) {
    return order == kByMisfit     ? slices.misfit[i]
           : order == kByLeverage ? slices.leverage[i]
                                  : perEntry(i);
  };
  List list = List::ofCells(
      QString(
          "%1A slice with a leverage near 1 has a component to itself, and can hide its misfit.")
          .arg(fitted.absentUnknown ? "" : "Absent cells count as zeros. "),
      {axis}, {"Entries", "% of misfit", misfitName(fitted), "Per entry", "Leverage"}, 2 + order);
  for (const std::size_t i : highestOf(slices.misfit.size(), kMostListed, score, job)) {
    const auto index = static_cast<Index>(i);
    list.addCell(
        {axis}, {&index, 1},
        {static_cast<double>(slices.entries[i]), total > 0 ? 100 * slices.misfit[i] / total : 0,
         slices.misfit[i], perEntry(i), slices.leverage[i]});
    list.picks.back().place[0].mode = mode;
  }
  return list;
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
    if (shown() == kSlices)
      controls.push_back(control("sort", "Sort", {"misfit", "misfit per entry", "leverage"}));
    return controls;
  }

  QString hint() const override {
    return "Click an entry or a slice to select it. Then it can be left out of a new fit.";
  }

  Task prepare(const Frame& /*frame*/) override {
    const SubjectPtr model = subject();
    if (shown() == kEntries)
      return listing({kEntries}, [model](const Job& job) { return entryList(*model, job); });
    const qint64 n = mode();
    if (shown() == kSlices) {
      const qint64 order = chosen("sort", 3);
      return listing({kSlices, n, order}, [model, n, order, cache = cache_](const Job& job) {
        return sliceList(*model, n, *cache->of(*model, n, job), order, job);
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
    if (shown() != kScatter) return ListView::figure(frame);
    Figure figure;
    if (scatter_) addScatter(figure, {{}, frame.size}, plot(), frame.theme);
    return figure;
  }

  Numbers numbers(const Frame& frame) const override {
    if (shown() != kScatter) return ListView::numbers(frame);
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
                        misfitName(fittedOf(*subject()))};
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
