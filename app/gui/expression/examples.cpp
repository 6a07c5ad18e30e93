#include "fibra/gui/expression/examples.hpp"

#include "fibra/expression/language/tokens.hpp"
#include "fibra/gui/expression/suggestions.hpp"
#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

constexpr Index kRandomWidth = 8;

bool canJoin(const Mode& a, const Mode& b) {
  return a.length == b.length && (!a.labels || !b.labels || *a.labels == *b.labels);
}

QString randomOperand(Index rows, Index columns, std::size_t seed) {
  return QString("\"random:%1x%2:%3\"").arg(rows).arg(columns).arg(seed);
}

/// Examples that need a matrix take the last two modes, which are called rows and columns here.
class Writer {
 public:
  Writer(const Item& data, const Modes& modes)
      : data_(data),
        modes_(modes),
        indices_(modeIndices(modes.size())),
        name_(qt(expression::spelled(data.name))),
        whole_(name_ + bracketed(indices_)) {}

  Example totals() const {
    const bool vector = modes_.size() == 1;
    return example("Totals along a mode",
                   vector ? "The total of all values." : "The total of each " + title(0) + ".",
                   "An index that is not on the left is summed.",
                   {(vector ? "total = " : "totals[i] = ") + whole_});
  }

  Example shares() const {
    const QString total = own("total");
    if (modes_.size() == 1) {
      return example("Shares", "Each value's share of the total.", {},
                     {total + " = " + whole_, "shares[i] = " + whole_ + " / " + total});
    }
    const QString cell = matrix(row(), column());
    const QString sum = total + bracketed({row()});
    return example("Shares",
                   "The share of each " + title(last()) + " in each " + title(last() - 1) + ".",
                   "An absent cell stays zero as a numerator.",
                   {matrixStatement(), sum + " = " + cell,
                    "shares" + bracketed({row(), column()}) + " = " + cell + " / " + sum});
  }

  Example logarithms() const {
    const bool negative = data_.dataFacts()->statistics.minimum < 0;
    return example("Row sums of logarithms", "The sum of the logarithms of each " + title(0) + ".",
                   "Sums are taken outside of functions.",
                   {"logs[i] = log1p(" + (negative ? "abs(" + whole_ + ')' : whole_) + ')'});
  }

  Example cooccurrence() const {
    return example("Co-occurrence of two modes",
                   "Pairs of " + title(last()) + ", met in the same " + title(last() - 1) + ".", {},
                   {matrixStatement(), gramStatement("together")});
  }

  Example mttkrp() const {
    QString statement = "M[i,r] = " + whole_;
    for (qsizetype n = 1; n < indices_.size(); ++n)
      statement +=
          " * " + randomOperand(modes_[n].length, kRandomWidth, n) + bracketed({indices_[n], "r"});
    return example("MTTKRP with random factors", "The data times a factor for each other mode.",
                   "This is the heart of a step of CP-ALS.", {statement});
  }

  Example chain() const {
    return example(
        "A chain of products", "Three matrices times a random vector.",
        "The plan can start from the vector's end.",
        {matrixStatement(), "y" + bracketed({row()}) + " = " + matrix(row(), "a") + " * " +
                                matrix("b", "a") + " * " + matrix("b", "c") + " * " +
                                randomOperand(modes_.back().length, 1, 1) + "[c]"});
  }

  Example triangles() const {
    const auto count = [](const QString& graph) {
      return QString("triangles = %1[a,b] * %1[b,c] * %1[a,c] / 6").arg(graph);
    };
    if (modes_.size() == 2 && canJoin(modes_[0], modes_[1])) {
      return example("Triangles", "The number of triangles in a graph.",
                     "Its matrix must be symmetric and hold ones,\n# with none on the diagonal.",
                     {count(name_)});
    }
    return example(
        "Triangles", "The number of triangles in a graph on " + title(last()) + ".",
        "Two are linked if they meet in any " + title(last() - 1) + ".",
        {matrixStatement(), gramStatement("G"), "P[a,b] = G[a,b] / G[a,b]  # one, or absent",
         "D[a,a] = P[a,a]  # the diagonal", "L[a,b] = P[a,b] - D[a,b]", count("L")});
  }

  Example squaredError(const Item& model) const {
    return example("Squared error of a model", "The squared error of the model over all cells.",
                   "The plan need not form the model's tensor.",
                   {"error = (" + whole_ + " - " + qt(expression::spelled(model.name)) +
                    bracketed(indices_) + ")^2"});
  }

 private:
  std::size_t last() const { return modes_.size() - 1; }
  QString row() const { return indices_[indices_.size() - 2]; }
  QString column() const { return indices_.last(); }

  /// A comment ends with its line, so this has no line break.
  QString title(std::size_t mode) const {
    if (!modes_[mode].name.empty()) return qt(modes_[mode].name).simplified();
    if (modes_.size() == 2) return mode == 0 ? "row" : "column";
    return "index of mode " + countText(mode + 1);
  }

  /// A statement's name, which must not hide the data from those after it.
  QString own(const QString& name) const { return name == name_ ? name + '\'' : name; }

  QString matrix(const QString& row, const QString& column) const {
    return (modes_.size() == 2 ? name_ : "A") + bracketed({row, column});
  }
  QString matrixStatement() const {
    return modes_.size() == 2 ? QString() : matrix(row(), column()) + " = " + whole_;
  }
  QString gramStatement(const QString& name) const {
    return name + "[a,b] = " + matrix(row(), "a") + " * " + matrix(row(), "b");
  }

  Example example(const QString& name, const QString& what, const QString& remark,
                  const QStringList& statements) const {
    QStringList legend;
    for (qsizetype n = 0; n < indices_.size(); ++n) {
      if (!modes_[n].name.empty()) legend << indices_[n] + ": " + title(n);
    }
    QStringList lines;
    for (const QString& comment : {what, remark, legend.join(", ")})
      lines << (comment.isEmpty() ? comment : "# " + comment);
    lines << statements;
    lines.removeAll(QString());
    return {name, lines.join('\n')};
  }

  const Item& data_;
  const Modes& modes_;
  QStringList indices_;
  QString name_;
  QString whole_;  ///< With all its indices.
};

}  // namespace

std::vector<Example> examplesFor(const Item& data, const Modes& modes, const Item* model) {
  const Writer write(data, modes);
  std::vector<Example> examples{write.totals(), write.shares(), write.logarithms()};
  if (modes.size() > 1) {
    examples.insert(examples.end(),
                    {write.cooccurrence(), write.mttkrp(), write.chain(), write.triangles()});
  }
  if (model != nullptr) examples.push_back(write.squaredError(*model));
  return examples;
}

}  // namespace fibra::gui
