#include <algorithm>
#include <cmath>

#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/gui/views/component_rows.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/view/alignment.hpp"

namespace fibra::gui {
namespace {

struct Comparison {
  ItemId other = kNoItem;
  CpPtr model{};
  ModelMatch match{};
  std::vector<Alignment> alignments{};  ///< By mode.
  QString refusal{};

  /// Null for a component that has no partner.
  const MatchedPair* pairOf(std::size_t component) const {
    const auto found = std::ranges::find(match.pairs, component, &MatchedPair::first);
    return found == match.pairs.end() ? nullptr : &*found;
  }
};

Comparison compare(const CpModel& model, const Item& other, const Job& job) {
  Comparison comparison{other.id};
  try {
    comparison.model = other.modelAs<CpModel>();
    comparison.match = matchModels(model, *comparison.model, {}, job);
    for (std::size_t n = 0; n < model.order(); ++n)
      comparison.alignments.push_back(alignFactors(model, *comparison.model, n, job));
  } catch (const Error& error) {
    comparison.refusal = qt(error.what());
  }
  return comparison;
}

QString scoreText(double score) { return QString::number(score, 'f', 3); }

class CompareView : public ComponentRows {
 public:
  using ComponentRows::ComponentRows;

  std::vector<Control> controls() const override {
    return {modelControl("with", "With"), styleControl()};
  }

  void choose(const QString& key, qint64 option) override {
    const auto& models = subject()->relatives.models;
    View::choose(key, key == "with" ? static_cast<qint64>(models[option].id) : option);
  }

  QString hint() const override {
    return "A match of 1 means that two components are the same. Point at a name for each mode’s "
           "cosine.";
  }

  Task prepare(const Frame& /*frame*/) override {
    choose("with", modelControl("with", {}).current);
    if (!isNew({static_cast<qint64>(other().id)})) return {};
    comparison_.reset();
    return [this, model = subject(), with = other(),
            known = summaries_](const Job& job) -> Completion {
      return [this, all = summarize(*model, known, job),
              made = std::make_shared<const Comparison>(compare(*model->cp, with, job))] {
        summaries_ = all;
        comparison_ = made;
      };
    };
  }

  Numbers numbers(const Frame& frame) const override {
    Numbers table = ComponentRows::numbers(frame);
    table.headings << "other loading" << "other component" << "match" << "cosine";
    const auto& axes = subject()->axes;
    for (Numbers::Row& row : table.rows) {
      const auto component = static_cast<std::size_t>(std::get<double>(row[0])) - 1;
      const MatchedPair* pair = comparison_->pairOf(component);
      row.resize(table.headings.size(), QString());
      if (pair == nullptr) continue;
      const auto mode = std::ranges::find(axes, std::get<QString>(row[3]), &ModeAxis::title);
      row[7] = pair->second + 1.0;
      row[8] = pair->score;
      if (const auto cosine = pair->cosines[mode - axes.begin()]) row[9] = *cosine;
    }
    return table;
  }

 protected:
  Summaries summaries() const override { return comparison_ ? summaries_ : nullptr; }

  std::vector<std::size_t> rows() const override {
    std::vector<std::size_t> components;
    for (std::size_t r = 0; comparison_->refusal.isEmpty() && r < subject()->cp->rank(); ++r)
      components.push_back(r);
    return components;
  }

  QString excuse() const override {
    return comparison_->refusal.isEmpty() ? ComponentRows::excuse() : comparison_->refusal;
  }

  QString caption() const override {
    const ModelMatch& match = comparison_->match;
    const std::size_t spare = comparison_->model->rank() - match.pairs.size();
    return QString("Match %1%2. Thin lines: “%3”%4.")
        .arg(scoreText(match.score), match.weighted ? "" : ", on the modes that they share",
             qt(other().name), spare > 0 ? ", with " + countText(spare) + " more unpaired" : "");
  }

  bool isSelected(std::size_t component) const override {
    const MatchedPair* pair = comparison_->pairOf(component);
    return ComponentRows::isSelected(component) ||
           (pair != nullptr && selection().componentOf(other()) == pair->second);
  }

  Heading headingOf(std::size_t component) const override {
    Heading heading{{"has no partner"}, {}, {{"Component", countText(component + 1)}}};
    const MatchedPair* pair = comparison_->pairOf(component);
    if (pair == nullptr) return heading;
    const QString partner = numberedTitle(other(), pair->second);
    heading.lines = {"with " + partner, "match " + scoreText(pair->score)};
    heading.bar = pair->score;
    heading.facts.emplace_back("Paired with", partner);
    heading.facts.emplace_back("Match", scoreText(pair->score));
    for (std::size_t n = 0; n < pair->cosines.size(); ++n) {
      heading.facts.emplace_back("Cosine in " + subject()->axes[n].title,
                                 pair->cosines[n] ? scoreText(*pair->cosines[n]) : "left out");
    }
    return heading;
  }

  /// The partner is given the same norm and sign.
  LoadingPlot plotOf(std::size_t component, std::size_t mode) const override {
    LoadingPlot plot = ComponentRows::plotOf(component, mode);
    const MatchedPair* pair = comparison_->pairOf(component);
    if (pair == nullptr || !pair->cosines[mode]) return plot;
    const Alignment& alignment = comparison_->alignments[mode];
    const double scale =
        std::copysign(alignment.firstNorms[component] / alignment.secondNorms[pair->second],
                      *pair->cosines[mode]);
    plot.other = [all = comparison_, mode, scale, column = pair->second](Index index) -> double {
      const Index row = all->alignments[mode].rows[index];
      return row == kNoIndex ? NAN : scale * all->model->factors[mode](row, column);
    };
    return plot;
  }

 private:
  const Item& other() const {
    return subject()->relatives.models[modelControl("with", {}).current];
  }

  Summaries summaries_;
  std::shared_ptr<const Comparison> comparison_;
};

}  // namespace

std::unique_ptr<View> makeCompareView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<CompareView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
