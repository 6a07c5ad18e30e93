#include "fibra/findings/unusual.hpp"

#include <cmath>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/findings/calendar.hpp"
#include "fibra/findings/rank_tests.hpp"
#include "fibra/models/row_forms.hpp"

namespace fibra {
namespace {

constexpr std::size_t kFewestSlices = 5;
/// The slices that a group of like ones needs, on average.
constexpr std::size_t kFewestAlike = 6;

/// Which slices are alike: those of one group.
struct Likeness {
  std::string name;
  std::size_t groups = 1;
  std::function<std::size_t(const AttributeList&, Index)> groupOf = [](const AttributeList&,
                                                                       Index) { return 0; };
};

/// The finest by the calendar for which there are slices enough.
Likeness likenessFor(const AttributeList& calendar, std::size_t slices) {
  const auto day = [](const AttributeList& of, Index i) { return std::size_t{of[0]->codes[i]}; };
  const auto hour = [](const AttributeList& of, Index i) {
    return static_cast<std::size_t>(of[2]->numbers[i]) % 24;
  };
  std::vector<Likeness> choices;
  if (calendar.size() == 3) {
    choices = {
        {"weekday and hour", 168,
         [=](const auto& of, Index i) { return 24 * day(of, i) + hour(of, i); }},
        {"hour", 48, [=](const auto& of, Index i) { return 24 * (day(of, i) / 5) + hour(of, i); }},
        {"hour", 24, hour}};
  } else if (calendar.size() == 2) {
    choices = {{"weekday", 7, day},
               {"part of the week", 2, [=](const auto& of, Index i) { return day(of, i) / 5; }}};
  } else if (calendar.size() == 1) {
    choices = {{"month", 12, day}};
  }
  for (const Likeness& choice : choices) {
    if (slices >= kFewestAlike * choice.groups + 2) return choice;
  }
  return {};
}

/// A median, and a standard deviation from the values on each side of it, as most are skewed.
struct Spread {
  double centre = 0;
  double below = 0;
  double above = 0;

  Spread(const std::vector<double>& values, double least) : centre(quantileOf(values, 0.5)) {
    constexpr double kNormalAt80 = 0.8416;
    below = (centre - quantileOf(values, 0.2)) / kNormalAt80;
    above = (quantileOf(values, 0.8) - centre) / kNormalAt80;
    least = std::max(least, std::sqrt(below * above));
    below = std::max(below, least);
    above = std::max(above, least);
  }
};

/// Some slices as the model's own components see them.
struct Period {
  const SliceMeasures& measures;
  Matrix amounts;               ///< Of each component: its events, or its norm with a sign.
  std::vector<double> sizes{};  ///< Of the model's slices: their events, or their norms.
  std::vector<std::size_t> groups{};
  std::vector<Index> filled{};  ///< The slices that have an entry.

  std::vector<double> ofFilled(const std::function<double(Index)>& value) const {
    std::vector<double> values(filled.size());
    std::ranges::transform(filled, values.begin(), value);
    return values;
  }
};

class Judge {
 public:
  Judge(const SliceMeasures& own, const SliceMeasures& judged) {
    const CpModel& model = *own.model;
    overlap_ = Matrix(model.rank(), model.rank(), 1);
    units_.assign(model.rank(), 1);
    for (std::size_t n = 0; n < model.order(); ++n) {
      if (n == own.mode) continue;
      const Matrix gram = crossProduct(model.factors[n], model.factors[n]);
      multiplyElements(overlap_, cosinesOf(gram));
      std::vector<double> sums(model.rank());
      for (std::size_t i = 0; i < model.factors[n].rows(); ++i)
        addMultiple(sums, 1, model.factors[n].row(i));
      for (std::size_t r = 0; r < model.rank(); ++r)
        units_[r] *= own.counts ? sums[r] : std::sqrt(gram(r, r));
    }
    const AttributeList calendar = calendarAttributes(model.modes[own.mode]);
    const AttributeList later = calendarAttributes(judged.model->modes[own.mode]);
    if (later.size() == calendar.size())
      likeness_ = likenessFor(calendar, model.modes[own.mode].length);
    own_ = std::make_unique<Period>(periodOf(own, calendar));
    judged_ = std::make_unique<Period>(periodOf(judged, later));
    isLater_ = &own != &judged;
  }

  Unusual judge(const Job& job) {
    const std::size_t count = own_->filled.size();
    if (count < kFewestSlices)
      throw Error(formatted(
          "The model has {} with entries in that mode. It takes {} to tell what is usual.",
          formatCount(count, "slice", "slices"), kFewestSlices));
    // A spread from few slices is itself uncertain.
    result_ = {judged_->measures, std::vector<Unusual::Slice>(judged_->sizes.size()),
               4 + 24 / static_cast<double>(count), likeness_.name};
    floor_ = std::max(
        0.01 * quantileOf(own_->ofFilled([&](Index i) { return own_->sizes[i]; }), 0.5), 1e-300);
    usual_ = Matrix(likeness_.groups, units_.size());
    for (std::size_t r = 0; r < units_.size(); ++r) {
      job.throwIfStopped();
      const std::vector<double> medians =
          groupMedians([&](Index i) { return own_->amounts(i, r); });
      for (std::size_t g = 0; g < medians.size(); ++g) usual_(g, r) = medians[g];
    }
    judgeSizes();
    judgeMixes();
    if (!isLater_) judgeLeverages(job);
    if (result_.measures.data) {
      judgeLosses(Unusual::kMisfit, &SliceMeasures::misfit, 0.03);
      judgeLosses(Unusual::kCell, &SliceMeasures::worstLoss, 0.2);
      excuseEmptySlices();
    }
    return std::move(result_);
  }

 private:
  double squareOf(std::span<const double> amounts) const {
    double square = 0;
    for (std::size_t r = 0; r < amounts.size(); ++r)
      square += amounts[r] *
                std::transform_reduce(amounts.begin(), amounts.end(), overlap_.row(r).begin(), 0.0);
    return std::max(square, 0.0);
  }

  double sizeOf(std::span<const double> amounts, bool counts) const {
    return counts ? std::reduce(amounts.begin(), amounts.end()) : std::sqrt(squareOf(amounts));
  }

  Period periodOf(const SliceMeasures& measures, const AttributeList& calendar) const {
    Period period{measures, measures.model->factors[measures.mode]};
    scaleColumns(period.amounts, measures.model->weights);
    scaleColumns(period.amounts, units_);
    for (Index i = 0; i < period.amounts.rows(); ++i) {
      period.sizes.push_back(sizeOf(period.amounts.row(i), measures.counts));
      period.groups.push_back(likeness_.groupOf(calendar, i));
      if (measures.data ? measures.worstEntry[i] != SIZE_MAX : period.sizes[i] > 0)
        period.filled.push_back(i);
    }
    return period;
  }

  /// Over the model's own slices. A group with too few has the median of all.
  std::vector<double> groupMedians(const std::function<double(Index)>& value) const {
    std::vector<std::vector<double>> groups(likeness_.groups);
    for (const Index i : own_->filled) groups[own_->groups[i]].push_back(value(i));
    std::vector<double> medians(groups.size(), quantileOf(own_->ofFilled(value), 0.5));
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (groups[g].size() >= 3) medians[g] = quantileOf(groups[g], 0.5);
    }
    return medians;
  }

  double logSize(const Period& period, Index i) const { return std::log(period.sizes[i] + floor_); }

  void judgeSizes() {
    const bool counts = own_->measures.counts;
    const std::vector<double> usual = groupMedians([&](Index i) { return logSize(*own_, i); });
    const Spread spread(
        own_->ofFilled([&](Index i) { return logSize(*own_, i) - usual[own_->groups[i]]; }), 0.01);
    for (Index i = 0; i < result_.slices.size(); ++i) {
      const std::size_t group = judged_->groups[i];
      const double excess = logSize(*judged_, i) - usual[group];
      // In centred data the usual slice is zero, and a small one is no oddity.
      const bool mayBeQuiet = 2 * sizeOf(usual_.row(group), counts) > std::exp(usual[group]);
      const double chance = counts ? std::exp(-usual[group] / 2) : 0;
      result_.slices[i].size = judged_->sizes[i] / std::exp(usual[group]);
      if (excess > 0 || mayBeQuiet)
        result_.slices[i].scores[Unusual::kSize] =
            std::abs(excess) / std::max(excess > 0 ? spread.above : spread.below, chance);
    }
  }

  /// The log of the distance from the usual slice: Pearson's χ² for counts, else its square.
  double logDistance(const Period& period, Index i, Unusual::Slice* slice) const {
    const auto usual = usual_.row(period.groups[i]);
    std::vector<double> gap(period.amounts.row(i).begin(), period.amounts.row(i).end());
    addMultiple(gap, -1, usual);
    for (std::size_t r = 0; period.measures.counts && r < gap.size(); ++r)
      gap[r] /= std::sqrt(usual[r] + 1 + floor_);
    if (slice != nullptr) {
      slice->component =
          std::ranges::max_element(gap, {}, [](double x) { return std::abs(x); }) - gap.begin();
      slice->stronger =
          std::abs(period.amounts(i, slice->component)) > std::abs(usual[slice->component]);
    }
    return std::log(period.measures.counts
                        ? 1 + std::transform_reduce(gap.begin(), gap.end(), gap.begin(), 0.0)
                        : squareOf(gap) + floor_ * floor_);
  }

  void judgeMixes() {
    const Spread spread(own_->ofFilled([&](Index i) { return logDistance(*own_, i, nullptr); }),
                        0.3);
    for (Index i = 0; i < result_.slices.size(); ++i)
      result_.slices[i].scores[Unusual::kMix] =
          (logDistance(*judged_, i, &result_.slices[i]) - spread.centre) / spread.above;
  }

  /// A slice that has bent the model to itself shows no misfit. The mean leverage is rank / count.
  void judgeLeverages(const Job& job) {
    const double most = std::max(
        0.5, 3.5 * static_cast<double>(units_.size()) / static_cast<double>(own_->filled.size()));
    const std::vector<double> leverages = leverageOf(own_->amounts, job);
    for (std::size_t i = 0; i < leverages.size(); ++i) {
      result_.slices[i].leverage = leverages[i];
      result_.slices[i].scores[Unusual::kLeverage] = result_.limit * leverages[i] / most;
    }
  }

  /// Large slices have large losses, so each is set against a line through the medians of the
  /// smallest and the largest third.
  void judgeLosses(Unusual::Way way, std::vector<double> SliceMeasures::* losses,
                   double leastSpread) {
    const Period& known = own_->measures.data ? *own_ : *judged_;
    if (known.filled.size() < kFewestSlices) return;
    // Below this, a loss is the fit's own imprecision.
    const double rounding = known.measures.counts ? 0.01 : 1e-4 * floor_ * floor_;
    const auto logLoss = [&](const Period& period, Index i) {
      return std::log((period.measures.*losses)[i] + rounding + 1e-300);
    };
    std::vector<Index> bySize = known.filled;
    std::ranges::sort(bySize, {}, [&](Index i) { return known.sizes[i]; });
    const auto middleOf = [&](std::span<const Index> third) {
      std::vector<double> values;
      for (const Index i : third) values.push_back(logLoss(known, i));
      return std::pair(logSize(known, third[third.size() / 2]), quantileOf(values, 0.5));
    };
    const auto [smallSize, smallLoss] = middleOf(std::span(bySize).first(bySize.size() / 3));
    const auto [largeSize, largeLoss] = middleOf(std::span(bySize).last(bySize.size() / 3));
    const double slope =
        std::clamp(quotientOrZero(largeLoss - smallLoss, largeSize - smallSize), 0.0, 2.0);
    const std::size_t outer = 1 + bySize.size() / 50;
    const auto excess = [&, least = logSize(known, bySize[outer]),
                         most = logSize(known, bySize[bySize.size() - 1 - outer])](
                            const Period& period, Index i) {
      return logLoss(period, i) - slope * std::clamp(logSize(period, i), least, most);
    };
    const std::vector<double> usual = &known == own_.get()
                                          ? groupMedians([&](Index i) { return excess(known, i); })
                                          : std::vector<double>(likeness_.groups);
    const auto spreadIn = [&](const Period& period) {
      return Spread(
          period.ofFilled([&](Index i) { return excess(period, i) - usual[period.groups[i]]; }),
          leastSpread);
    };
    Spread spread = spreadIn(known);
    // A model misses all new data more than its own. That is said once, and not of each slice.
    if (isLater_ && judged_->filled.size() >= 2 * kFewestSlices) {
      const Spread later = spreadIn(*judged_);
      if (way == Unusual::kMisfit) result_.drift = std::exp(later.centre - spread.centre);
      spread.centre = std::max(spread.centre, later.centre);
      spread.above = std::max(spread.above, later.above);
    }
    for (Index i = 0; i < result_.slices.size(); ++i) {
      const double over = excess(*judged_, i) - usual[judged_->groups[i]] - spread.centre;
      result_.slices[i].scores[way] = over / spread.above;
      if (way == Unusual::kMisfit) result_.slices[i].misfit = std::exp(over);
    }
  }

  /// One is no oddity if its cells are unknown, or if one in five of its like is empty.
  void excuseEmptySlices() {
    std::vector<std::ptrdiff_t> balance(likeness_.groups);
    for (const std::size_t group : own_->groups) balance[group] += 4;
    for (const Index i : own_->filled) balance[own_->groups[i]] -= 5;
    for (Index i = 0; i < result_.slices.size(); ++i) {
      if (result_.measures.worstEntry[i] == SIZE_MAX &&
          (result_.measures.absentUnknown || balance[judged_->groups[i]] >= 0))
        result_.slices[i].scores = {};
    }
  }

  Matrix overlap_;             ///< The cosines between the components, within a slice.
  std::vector<double> units_;  ///< A component's amount for a score of 1.
  Likeness likeness_;
  std::unique_ptr<Period> own_;
  std::unique_ptr<Period> judged_;
  bool isLater_ = false;
  double floor_ = 0;  ///< A hundredth of the median size.
  Matrix usual_;      ///< The median amounts of each group.
  Unusual result_;
};

std::string worstCellOf(const SliceMeasures& measures, Index slice) {
  const std::size_t entry = measures.worstEntry[slice];
  const std::array cell = measures.data->position(entry);
  std::string labels;
  for (std::size_t n = 0; n < measures.data->order(); ++n) {
    if (n != measures.mode)
      labels += (labels.empty() ? "" : ", ") + measures.data->modes()[n].label(cell[n]);
  }
  return formatted("At {} it has {}, where the model expects {}.", labels,
                   formatNumber(measures.data->values()[entry], 4),
                   formatNumber(measures.model->valueAt(cell), 2));
}

}  // namespace

std::string Unusual::reason(Index slice, std::span<const std::string> titles) const {
  const Slice& found = slices[slice];
  std::vector<Way> ways;
  for (const Way way : {kSize, kMix, kMisfit, kCell, kLeverage}) {
    if (found.scores[way] > (found.score() > limit ? limit : limit / 2)) ways.push_back(way);
  }
  // Leverage follows from the others, and so explains the least.
  std::ranges::stable_sort(ways, std::greater(),
                           [&](Way way) { return way == kLeverage ? 0 : found.scores[way]; });
  const std::string usual = like.empty() ? "" : " for its " + like;
  std::string text = found.score() > limit ? "" : "Within the limit.";
  if (ways.empty()) return text;
  if (measures.data && measures.worstEntry[slice] == SIZE_MAX) return "It is empty.";
  for (const Way way : std::span(ways).first(std::min<std::size_t>(ways.size(), 2))) {
    text += text.empty() ? "" : " ";
    if (way == kSize)
      text += found.size < 1
                  ? formatted("Quiet: {:.0f}% of the usual{}.", 100 * found.size, usual)
                  : formatted("Large: {} times the usual{}.", formatNumber(found.size, 3), usual);
    if (way == kMix)
      text += formatted("{} is far {} than usual{}.", titles[found.component],
                        found.stronger ? "stronger" : "weaker", usual);
    if (way == kMisfit)
      text += formatted("The model misses it {} times as much as usual.",
                        formatNumber(found.misfit, 3));
    if (way == kLeverage)
      text += formatted("It bends the model to itself, with a leverage of {:.2f}.", found.leverage);
    if (way == kCell) text += worstCellOf(measures, slice);
  }
  return text;
}

Unusual judgeSlices(const SliceMeasures& own, const SliceMeasures* later, const Job& job) {
  if (own.model->rank() == 0) throw Error("This model has no components.");
  return Judge(own, later != nullptr ? *later : own).judge(job);
}

Table unusualTable(const std::shared_ptr<const Unusual>& unusual, const AttributeList& attributes,
                   std::vector<std::string> titles) {
  Table table = labelTable(unusual->measures.model->modes, unusual->measures.mode, attributes,
                           std::array<std::string, 2>{"score", "reason"});
  table.columns.insert(
      table.columns.begin() + 1,
      {{"score", "Score", Column::Type::Real,
        [unusual](std::size_t i) { return std::max(unusual->slices[i].score(), 0.0); }},
       {"reason", "Why", Column::Type::Label, [unusual, names = std::move(titles)](std::size_t i) {
          return unusual->reason(static_cast<Index>(i), names);
        }}});
  table.order = {1};
  const auto above = std::ranges::count_if(
      unusual->slices, [&](const Unusual::Slice& slice) { return slice.score() > unusual->limit; });
  table.caption = formatted("The limit of {2:.1f} is passed by {0} of {1}.", formatCount(above),
                            formatCount(table.rows, "slice", "slices"), unusual->limit);
  if (unusual->drift > 1.2)
    table.caption += formatted(
        " The model misses all this data {} times as much as its own, which is allowed for.",
        formatNumber(unusual->drift, 2));
  return table;
}

}  // namespace fibra
