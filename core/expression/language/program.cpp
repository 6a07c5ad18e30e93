#include "fibra/expression/language/program.hpp"

#include <algorithm>
#include <map>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/expression/language/bindings.hpp"
#include "fibra/expression/language/formula.hpp"
#include "fibra/expression/language/scopes.hpp"
#include "fibra/expression/running/store.hpp"

namespace fibra::expression {
namespace {

using Slots = std::vector<Slot>;

/// A term of a statement, and what its own sum runs over.
struct Term {
  Masked value;
  std::set<std::string> indices;
  std::optional<Mask> over;  ///< The known cells, where that is not all.
};

class Binder {
 public:
  Binder(std::string_view text, std::span<const NamedSource> sources, Store* store,
         Program& program)
      : text_(text), sources_(sources), store_(store), program_(program) {}

  void add(const Statement& statement) {
    statement_ = &statement;
    bindings_ = std::make_unique<Bindings>(text_, program_.warnings);
    for (const Syntax& term : statement.terms) summedTerm(term);
    bindings_->readAgain();
    const auto [node, masks] = addedTerms();
    Definition result{statement.left.name.text, {}, {}, node};
    if (!masks.empty()) result.known = jointMask(masks);
    // So it is as sparse as its known cells.
    if (result.known && !result.known->node->free.empty())
      result.node = product({result.known->node, node});
    if (statement.left.indices.size() > kMaxOrder)
      fail(statement.left.place, formatted("A result can have {} indices.", kMaxOrder));
    for (const Word& index : statement.left.indices) addMode(index, result);
    program_.written += (program_.written.empty() ? "" : "\n") +
                        formulaOf(spelled(result.name), result.left, result.node);
    result.node = finished(result.node);
    if (result.known) result.known->node = finished(result.known->node);
    program_.statements.push_back(std::move(result));
  }

 private:
  [[noreturn]] void fail(Place place, const std::string& problem) const {
    throw ExpressionError(text_, place, problem);
  }

  /// `problem` follows the name of an operand with unknown cells.
  [[noreturn]] void fail(const Mask& mask, const std::string& problem) const {
    fail(mask.place,
         formatted("{} has unknown cells, {} To count them as zeros, say that absent cells are "
                   "zero (--absent zero).",
                   *mask.operands.begin(), problem));
  }

  NodePtr finished(const NodePtr& node) {
    return program_.optimized ? simplified(node, program_.rewrites) : asWritten(node);
  }

  /// An index that the left has twice puts the values on a diagonal.
  void addMode(const Word& index, Definition& result) {
    const Bindings::Binding* binding = bindings_->find(index.text);
    if (binding == nullptr) {
      fail(index.place, formatted("No operand on the right has the index {}, so its length is not "
                                  "known.",
                                  index.text));
    }
    IndexVariable variable = binding->variable;
    if (holds(result.left, variable)) {
      if (result.known) fail(*result.known, "which cannot stand on a diagonal among zeros.");
      variable = makeVariable(variable->name, variable->length);
      result.node =
          product({makeNode({Op::Identity, {}, {binding->variable, variable}}), result.node});
    }
    result.left.push_back(variable);
    result.modes.push_back(bindings_->modeOf(*binding));
  }

  Masked addedTerms() {
    std::vector<Term> terms;
    terms.reserve(statement_->terms.size());
    for (const Syntax& term : statement_->terms) terms.push_back(summedTerm(term));
    Nodes nodes;
    Masks masks;
    for (const Term& term : terms) {
      const auto hasOtherCells = [&](const Term& other) {
        return other.indices == term.indices &&
               (!other.over || other.over->operands != term.over->operands);
      };
      if (term.over && std::ranges::any_of(terms, hasOtherCells)) {
        fail(*term.over,
             "so the terms would be summed over different cells. To sum them all over the known "
             "ones, put them in one pair of parentheses.");
      }
      nodes.push_back(term.value.node);
      addMasks(masks, term.value.masks);
    }
    return {addition(nodes), masks};
  }

  Masked summed(const IndexVariables& variables, const Masked& body) const {
    for (const IndexVariable& variable : variables) {
      const Masks along = masksAlong(body.masks, {variable});
      if (!along.empty() && contracts(body.node, variable))
        fail(along.front(),
             formatted("so a product that sums over {} is not known.", variable->name));
    }
    return sumOverKnown(variables, body);
  }

  Term summedTerm(const Syntax& syntax) {
    const bool negative = syntax.kind == Syntax::Kind::Negate;
    Masked body = lowered(negative ? syntax.children[0] : syntax);
    for (const std::string& name : reusedIn(syntax, *statement_)) {
      if (bindings_->find(name) == nullptr) continue;
      const std::string warning = formatted(
          "The index {} is in several products, so it is summed around the whole term. To sum it "
          "within each product, give each an index of its own.",
          name);
      if (std::ranges::count(program_.warnings, warning) == 0) program_.warnings.push_back(warning);
    }
    IndexVariables variables = bindings_->close([&](const std::string& name) {
      return std::ranges::count(statement_->left.indices, name, &Word::text) == 0;
    });
    Term term;
    for (const IndexVariable& variable : variables) term.indices.insert(variable->name);
    if (const Masks along = masksAlong(body.masks, variables); !along.empty())
      term.over = jointMask(along);
    if (body.node->op == Op::Sum && body.masks.empty()) {
      variables = joined(variables, body.node->variables);
      body.node = NodePtr(body.node->child());
    }
    term.value = summed(variables, body);
    if (negative) term.value.node = negated(term.value.node);
    return term;
  }

  Masked lowered(const Syntax& syntax) {
    using Kind = Syntax::Kind;
    Nodes parts;
    Masks masks;
    for (const Syntax& child : syntax.children) {
      const Masked part = lowered(child);
      parts.push_back(part.node);
      addMasks(masks, part.masks);
    }
    switch (syntax.kind) {
      case Kind::Number:
        return {number(syntax.number)};
      case Kind::Reference:
        return operand(syntax.reference);
      case Kind::Add:
        return {addition(parts), masks};
      case Kind::Negate:
        return {parts[0]->op == Op::Number ? number(-parts[0]->number) : negated(parts[0]), masks};
      case Kind::Reciprocal:
        return {unary(Op::Reciprocal, parts[0]), masks};
      case Kind::Power:
        // Whether absent cells stay zero depends on the exponent's value.
        if (parts[1]->operands == 0) parts[1] = simplified(parts[1]);
        return {makeNode({Op::Power, parts}), masks};
      case Kind::Function:
        return {makeNode({.op = Op::Function, .children = parts, .function = syntax.function}),
                masks};
      default:
        const std::vector<std::string> names = summedIn(syntax, *statement_);
        const auto isSummed = [&](const std::string& name) {
          return std::ranges::count(names, name);
        };
        return summed(bindings_->close(isSummed), {product(parts), masks});
    }
  }

  /// A slot for each index. A matrix of one column may have one, and a single cell none.
  Slots bindAll(const Reference& use, const Modes& modes) {
    const std::size_t given = use.indices.size();
    const std::string words(text_.substr(use.place.begin, use.place.end - use.place.begin));
    const bool asVector = given == 1 && modes.size() == 2 && modes[1].length == 1;
    const bool asNumber = given == 0 && cellsOf(shapeOf(modes)) == 1;
    if (given != modes.size() && !asVector && !asNumber) {
      const std::string name = words.substr(0, words.rfind('['));
      fail(use.place,
           modes.empty()
               ? name + " is a number, and takes no indices."
               : formatted("{} has {} ({}), so it takes {}, not {}.", name,
                           formatCount(modes.size(), "mode", "modes"), formatShape(shapeOf(modes)),
                           formatCount(modes.size(), "index", "indices"), given));
    }
    Slots slots;
    for (std::size_t n = 0; n < given; ++n)
      slots.push_back(bindings_->bind(use.indices[n], modes[n], words));
    return slots;
  }

  static IndexVariables ownVariables(const Slots& slots) {
    IndexVariables variables;
    for (const Slot& slot : slots) variables.push_back(slot.own);
    return variables;
  }

  NodePtr leaf(const Part& part, const IndexVariables& variables) const {
    const std::uint64_t cells = cellsOf(shapeOf(part.modes));
    if (variables.empty() || cells == 0) {
      const TensorPtr cell = part.make();
      return number(cell->entryCount() == 0 ? 0 : cell->values()[0]);
    }
    if (variables.size() < part.modes.size()) return leaf(asVector(part), variables);
    const bool stored = store_ != nullptr && !bindings_->surveying();
    return makeNode(
        {.op = Op::Operand,
         .variables = variables,
         .leaf = std::make_shared<Leaf>(stored ? store_->leafOf(part) : Leaf{part.name})});
  }

  /// From an operand's own variables to the indices. Labels are selected first, which leaves less
  /// to reorder.
  NodePtr mapped(NodePtr node, Slots slots) const {
    std::ranges::stable_sort(slots, {}, [](const Slot& slot) { return slot.mapVariables.size(); });
    for (const Slot& slot : slots) {
      if (slot.map)
        node = held(sum({slot.own}, product({node, leaf(*slot.map, slot.mapVariables)})));
    }
    return node;
  }

  NodePtr tensor(const Part& part, const Slots& slots) const {
    return mapped(leaf(part, ownVariables(slots)), slots);
  }

  Masked dataSet(const Reference& use, const Source& source, const Part& part) {
    const Slots slots = bindAll(use, part.modes);
    Masked value{tensor(part, slots)};
    const auto* data = std::get_if<TensorPtr>(&source);
    if (data == nullptr || !(*data)->absentUnknown() || bindings_->surveying()) return value;
    if (!(*data)->isFull() || std::ranges::any_of(slots, &Slot::lacksLabels))
      value.masks.push_back(
          {tensor(knownCellsOf(use.name.text, *data), slots), {part.name}, use.place});
    return value;
  }

  Masked earlier(const Reference& use, const Definition& statement) {
    const Slots slots = bindAll(use, statement.modes);
    IndexVariables variables = ownVariables(slots);
    IndexVariables single;
    while (variables.size() < statement.left.size())
      variables.push_back(single.emplace_back(makeVariable("_", 1)));
    const auto used = [&](const NodePtr& node, const std::string& name) {
      return mapped(sum(single, makeNode({.op = Op::Held,
                                          .children = {node},
                                          .variables = variables,
                                          .inner = statement.left,
                                          .name = name})),
                    slots);
    };
    Masked value{used(statement.node, spelled(statement.name))};
    if (statement.known && !bindings_->surveying()) {
      value.masks.push_back({used(statement.known->node, "known(" + spelled(statement.name) + ")"),
                             statement.known->operands, use.place});
    }
    return value;
  }

  /// The weights or the core, times the factors, summed over the components.
  NodePtr wholeModel(const Reference& use, const Modes& modes, const std::vector<Part>& parts) {
    if (parts.size() != modes.size() + 1)
      fail(use.name.place, "This kind of model is no product of its parts. Use them one by one.");
    Slots slots = bindAll(use, modes);
    IndexVariables summed;
    for (const Mode& mode : parts[0].modes) summed.push_back(makeVariable("r", mode.length));
    Nodes factors{leaf(parts[0], summed)};
    const std::size_t lastRank = summed.size() - 1;
    while (slots.size() < modes.size())
      slots.push_back({summed.emplace_back(makeVariable("_", 1))});
    for (std::size_t n = 0; n < modes.size(); ++n)
      factors.push_back(tensor(parts[n + 1], {slots[n], {summed[std::min(n, lastRank)]}}));
    return sum(summed, product(factors));
  }

  Masked operand(const Reference& use) {
    const auto& statements = program_.statements;
    const auto statement = std::find_if(statements.rbegin(), statements.rend(),
                                        [&](const auto& one) { return one.name == use.name.text; });
    const Source* source = statement == statements.rend() ? &load(use.name) : nullptr;
    const Modes* modelModes = source != nullptr ? modesOfModel(*source) : nullptr;
    if (modelModes == nullptr && !use.part.text.empty()) {
      fail(use.part.place,
           formatted("Only a model has parts, and {} is not one.", spelled(use.name.text)));
    }
    if (source == nullptr) return earlier(use, *statement);
    const std::vector<Part> parts = partsOf(use.name.text, *source);
    if (modelModes == nullptr) return dataSet(use, *source, parts[0]);
    if (use.part.text.empty()) return {wholeModel(use, *modelModes, parts)};
    const auto which = findPart(*source, use.part.text);
    if (!which) {
      fail(use.part.place,
           formatted("The model has no such part. It has {}, and {} to factor{}, each also by the "
                     "name of its mode.",
                     parts[0].name, parts[1].name, modelModes->size()));
    }
    return {tensor(parts[*which], bindAll(use, parts[*which].modes))};
  }

  const Source& load(const Word& name) {
    const auto found = std::ranges::find(sources_, name.text, &NamedSource::name);
    if (found == sources_.end()) fail(name.place, unknown(name.text));
    const std::size_t place = found - sources_.begin();
    if (!loaded_.contains(place)) {
      loaded_.emplace(place, found->load());
      program_.sources.push_back(place);
    }
    return loaded_.at(place);
  }

  std::string unknown(const std::string& name) const {
    constexpr std::size_t kListed = 8;
    std::vector<std::string> names;
    names.reserve(program_.statements.size() + sources_.size());
    for (const Definition& statement : program_.statements) names.push_back(statement.name);
    for (const NamedSource& source : sources_) names.push_back(source.name);
    const std::string missing = formatted("There is no operand named {}.", spelled(name));
    const auto alike = std::ranges::find(names, lowerCase(name), lowerCase);
    if (alike != names.end()) return formatted("{} Did you mean {}?", missing, spelled(*alike));
    std::string list;
    for (std::size_t n = 0; n < std::min(names.size(), kListed); ++n)
      list += (n == 0 ? " The names are " : ", ") + spelled(names[n]);
    return missing + list + (names.size() > kListed ? ", …" : names.empty() ? "" : ".");
  }

  std::string_view text_;
  std::span<const NamedSource> sources_;
  Store* store_;
  Program& program_;
  std::map<std::size_t, Source> loaded_;
  const Statement* statement_ = nullptr;
  std::unique_ptr<Bindings> bindings_;
};

}  // namespace

Program makeProgram(std::string_view text, std::span<const NamedSource> sources, bool optimize,
                    Store* store) {
  Program program;
  program.optimized = optimize;
  Binder binder(text, sources, store, program);
  for (const Statement& statement : parse(text)) binder.add(statement);
  return program;
}

}  // namespace fibra::expression
