#include "fibra/gui/expression/suggestions.hpp"

#include <algorithm>
#include <ranges>

#include "fibra/gui/expression/statements.hpp"
#include "fibra/gui/views/plan_view.hpp"
#include "fibra/operations/products/expression_operation.hpp"

namespace fibra::gui {
namespace {

using expression::Token;
using expression::TokenKind;

/// When the letters run out, the first takes a number.
QStringList lettersFrom(const QString& letters, std::size_t count) {
  QStringList indices;
  for (qsizetype n = 0; n < static_cast<qsizetype>(count); ++n)
    indices << (n < letters.size() ? QString(letters[n]) : letters[0] + QString::number(n + 1));
  return indices;
}

Suggestion suggestionOf(const std::string& name, std::size_t order, const QString& detail) {
  return {qt(name), qt(expression::spelled(name)), bracketed(modeIndices(order)), detail};
}

/// A factor's indices agree with those of the whole model, and of its weights or core.
std::vector<Suggestion> partSuggestions(const Item& model) {
  const ModelKind* kind = model.kind();
  if (kind == nullptr) return {};
  const std::size_t order = model.shape.size();
  const QStringList modes = modeIndices(order);
  const QStringList ranks =
      kind->sharesComponents ? QStringList("r") : lettersFrom("pqrstu", order);
  std::vector<Suggestion> parts;
  const Shape& columns = model.modelFacts()->ranks;
  for (const ModelPart& part : kind->parts(model.shape, columns))
    parts.push_back({part.name, part.name, bracketed(ranks), shapeText(part.shape)});
  for (qsizetype n = 0; n < modes.size(); ++n) {
    const QString name = "factor" + QString::number(n + 1);
    parts.push_back({name, name, bracketed({modes[n], ranks.value(n, "r")}),
                     shapeText(Shape{model.shape[n], columns[n]})});
  }
  return parts;
}

/// The newest statements first. They hide items of their names.
std::vector<Suggestion> everythingAfter(std::span<const Statement> earlier,
                                        std::span<const Item> items) {
  std::vector<Suggestion> all;
  QStringList defined;
  for (const Statement& statement : earlier | std::views::reverse) {
    if (!statement.defines() || defined.contains(qt(statement.tokens[0].text))) continue;
    all.push_back(suggestionOf(statement.tokens[0].text, statement.order(), "defined above"));
    defined << all.back().name;
  }
  for (Suggestion& item : suggestionsFor(items)) {
    if (!defined.contains(item.name)) all.push_back(std::move(item));
  }
  for (const std::string_view function : expression::kFunctionNames)
    all.push_back({qt(function), qt(function), "(", "function"});
  return all;
}

/// Those that start with what was typed, and then those that hold it.
std::vector<Suggestion> matching(std::vector<Suggestion> all, const QString& typed) {
  const auto starts = [&](const Suggestion& each) {
    return each.name.startsWith(typed, Qt::CaseInsensitive);
  };
  std::erase_if(all, [&](const Suggestion& each) {
    return !starts(each) && (typed.size() < 2 || !each.name.contains(typed, Qt::CaseInsensitive));
  });
  std::ranges::stable_partition(all, starts);
  std::ranges::stable_partition(all, [&](const Suggestion& each) { return each.name == typed; });
  return all;
}

}  // namespace

QStringList modeIndices(std::size_t order) { return lettersFrom("ijklmn", order); }

QString bracketed(const QStringList& indices) {
  return indices.isEmpty() ? QString() : '[' + indices.join(',') + ']';
}

std::vector<Suggestion> suggestionsFor(std::span<const Item> items) {
  std::vector<Suggestion> all;
  for (const Item& item : items) {
    const Shape shape = item.isNumber() ? Shape() : item.shape;
    const Suggestion whole = suggestionOf(item.name, shape.size(), shapeText(shape));
    all.push_back(whole);
    for (const Suggestion& part : partSuggestions(item))
      all.push_back({whole.name, whole.head + '.' + part.head, part.tail, part.detail});
  }
  return all;
}

Suggestions completionsAfter(const QString& text, std::span<const Item> items, bool asked) {
  const std::string bytes = text.toStdString();
  const std::vector<Token> all = expression::tokenize(bytes);
  if (!all.empty() && all.back().kind == TokenKind::Comment) return {};
  const std::vector<Statement> statements = statementsIn(bytes);
  std::vector<Token> before = statements.back().tokens;

  // The name that has been begun: a plain word, or all from a quote that is still open.
  QString typed;
  int replaced = 0;
  if (!before.empty() && before.back().place.end == bytes.size()) {
    const Token& last = before.back();
    const QString written = qt(bytes.substr(last.place.begin));
    const bool open = last.kind == TokenKind::Unknown && last.text == "\"";
    if (open || (last.kind == TokenKind::Name && written == qt(last.text))) {
      typed = written.mid(open ? 1 : 0);
      replaced = static_cast<int>(written.size());
      before.pop_back();
    }
  }

  const std::string previous = before.empty() ? "" : before.back().text;
  if (!before.empty() && (before.back().kind != TokenKind::Symbol ||
                          std::string_view("+-*/^=(.").find(previous) == std::string_view::npos))
    return {};
  if (previous == ".") {
    const auto model = std::ranges::find(
        items, before.size() > 1 ? before[before.size() - 2].text : "", &Item::name);
    if (model == items.end()) return {};
    return {replaced, matching(partSuggestions(*model), typed)};
  }
  if (!asked && (replaced == 0 || before.empty())) return {};
  std::vector<Suggestion> list =
      matching(everythingAfter(std::span(statements).first(statements.size() - 1), items), typed);
  // A number's name is complete as it is, and Return must then start a line.
  if (!asked && !list.empty() && list[0].head + list[0].tail == text.right(replaced)) return {};
  return {replaced, std::move(list)};
}

}  // namespace fibra::gui
