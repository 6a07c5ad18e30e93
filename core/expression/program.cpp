#include "fibra/expression/program.hpp"

#include <algorithm>
#include <map>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/expression/formula.hpp"
#include "fibra/expression/scopes.hpp"
#include "fibra/expression/store.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::expression {
namespace {

/// What an index stands for, and the operand that said so.
struct Binding {
  std::string name;
  Letter letter;
  Mode mode;
  std::string lengthFrom;
  std::string labelsFrom;
};

class Binder {
 public:
  Binder(std::string_view text, std::span<const NamedSource> sources, Store* store,
         Program& program)
      : text_(text), sources_(sources), store_(store), program_(program) {}

  void add(const Statement& statement) {
    statement_ = &statement;
    bindings_.clear();
    Nodes terms;
    for (const Syntax& term : statement.terms) terms.push_back(summedTerm(term));
    Definition result{statement.left.name.text, {}, {}, addition(terms)};
    if (statement.left.indices.size() > kMaxOrder)
      fail(statement.left.place, formatted("A result can have {} indices.", kMaxOrder));
    for (const Word& index : statement.left.indices) addMode(index, result);
    program_.written += (program_.written.empty() ? "" : "\n") +
                        formulaOf(spelled(result.name), result.left, result.node);
    result.node =
        program_.optimized ? simplified(result.node, program_.rewrites) : asWritten(result.node);
    program_.statements.push_back(std::move(result));
  }

 private:
  [[noreturn]] void fail(Place place, const std::string& problem) const {
    throw ExpressionError(text_, place, problem);
  }

  Binding* find(const std::string& name) {
    const auto found = std::ranges::find(bindings_, name, &Binding::name);
    return found == bindings_.end() ? nullptr : &*found;
  }

  /// An index that the left has twice puts the values on a diagonal.
  void addMode(const Word& index, Definition& result) {
    const Binding* binding = find(index.text);
    if (binding == nullptr) {
      fail(index.place, formatted("No operand on the right has the index {}, so its length is not "
                                  "known.",
                                  index.text));
    }
    Letter letter = binding->letter;
    if (holds(result.left, letter)) {
      letter = makeLetter(letter->name, letter->length);
      result.node = product({makeNode({Op::Identity, {}, {binding->letter, letter}}), result.node});
    }
    result.left.push_back(letter);
    result.modes.push_back(binding->mode);
  }

  /// Ends the scope of the indices that `isSummed`, and returns their letters.
  Letters close(const std::function<bool(const std::string&)>& isSummed) {
    Letters letters;
    std::erase_if(bindings_, [&](const Binding& binding) {
      if (isSummed(binding.name)) letters.push_back(binding.letter);
      return isSummed(binding.name);
    });
    return letters;
  }

  NodePtr summedTerm(const Syntax& term) {
    const bool negative = term.kind == Syntax::Kind::Negate;
    NodePtr node = lowered(negative ? term.children[0] : term);
    for (const std::string& name : reusedIn(term, *statement_)) {
      if (find(name) == nullptr) continue;
      const std::string warning = formatted(
          "The index {} is in several products, so it is summed around the whole term. To sum it "
          "within each product, give each an index of its own.",
          name);
      if (std::ranges::count(program_.warnings, warning) == 0) program_.warnings.push_back(warning);
    }
    Letters letters = close([&](const std::string& name) {
      return std::ranges::count(statement_->left.indices, name, &Word::text) == 0;
    });
    if (node->op == Op::Sum) {
      letters = joined(letters, node->letters);
      node = NodePtr(node->child());
    }
    return negative ? negated(sum(letters, node)) : sum(letters, node);
  }

  NodePtr lowered(const Syntax& syntax) {
    using Kind = Syntax::Kind;
    Nodes parts;
    for (const Syntax& child : syntax.children) parts.push_back(lowered(child));
    switch (syntax.kind) {
      case Kind::Number:
        return number(syntax.number);
      case Kind::Reference:
        return operand(syntax.reference);
      case Kind::Add:
        return addition(parts);
      case Kind::Negate:
        return parts[0]->op == Op::Number ? number(-parts[0]->number) : negated(parts[0]);
      case Kind::Reciprocal:
        return unary(Op::Reciprocal, parts[0]);
      case Kind::Power:
        // Whether absent cells stay zero depends on the exponent's value.
        if (parts[1]->operands == 0) parts[1] = simplified(parts[1]);
        return makeNode({Op::Power, parts});
      case Kind::Function:
        return makeNode({.op = Op::Function, .children = parts, .function = syntax.function});
      default:
        const std::vector<std::string> names = summedIn(syntax, *statement_);
        return sum(close([&](const std::string& name) { return std::ranges::count(names, name); }),
                   product(parts));
    }
  }

  Letter bind(const Word& index, const Mode& mode, const std::string& operand) {
    Binding* known = find(index.text);
    if (known == nullptr) {
      bindings_.push_back(
          {index.text, makeLetter(index.text, mode.length), mode, operand, operand});
      return bindings_.back().letter;
    }
    if (known->mode.length != mode.length) {
      fail(index.place,
           formatted("The lengths do not match: {} runs over {} in {}, but over {} in {}.",
                     index.text, formatCount(mode.length), operand, formatCount(known->mode.length),
                     known->lengthFrom));
    }
    if (labelsDiffer(known->mode, mode)) {
      const auto [here, there] = std::ranges::mismatch(*mode.labels, *known->mode.labels);
      fail(index.place,
           formatted("The index {} joins modes whose labels differ: position {} is \"{}\" in {}, "
                     "but \"{}\" in {}.",
                     index.text, formatCount(here - mode.labels->begin() + 1), *here, operand,
                     *there, known->labelsFrom));
    }
    if (!known->mode.labels && mode.labels) {
      known->mode.labels = mode.labels;
      known->labelsFrom = operand;
    }
    if (known->mode.name.empty()) known->mode.name = mode.name;
    return known->letter;
  }

  /// A letter for each index. A matrix of one column may have one, and a single cell none.
  Letters bindAll(const Reference& use, const Modes& modes) {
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
    Letters letters;
    for (std::size_t n = 0; n < given; ++n)
      letters.push_back(bind(use.indices[n], modes[n], words));
    return letters;
  }

  NodePtr tensor(const Part& part, const Letters& letters) const {
    const std::uint64_t cells = cellsOf(shapeOf(part.modes));
    if (letters.empty() || cells == 0) {
      const TensorPtr cell = part.make();
      return number(cell->entryCount() == 0 ? 0 : cell->values()[0]);
    }
    if (letters.size() < part.modes.size()) return tensor(asVector(part), letters);
    const Leaf leaf = store_ != nullptr ? store_->leafOf(part) : Leaf{part.name};
    return makeNode({.op = Op::Operand, .letters = letters, .leaf = std::make_shared<Leaf>(leaf)});
  }

  NodePtr earlier(const Reference& use, const Definition& statement) {
    Letters letters = bindAll(use, statement.modes);
    Letters single;
    while (letters.size() < statement.left.size())
      letters.push_back(single.emplace_back(makeLetter("_", 1)));
    return sum(single, makeNode({.op = Op::Held,
                                 .children = {statement.node},
                                 .letters = letters,
                                 .inner = statement.left,
                                 .name = spelled(statement.name)}));
  }

  /// The weights or the core, times the factors, summed over the components.
  NodePtr wholeModel(const Reference& use, const Modes& modes, const std::vector<Part>& parts) {
    Letters letters = bindAll(use, modes);
    Letters summed;
    for (const Mode& mode : parts[0].modes) summed.push_back(makeLetter("r", mode.length));
    Nodes factors{tensor(parts[0], summed)};
    const std::size_t lastRank = summed.size() - 1;
    while (letters.size() < modes.size())
      letters.push_back(summed.emplace_back(makeLetter("_", 1)));
    for (std::size_t n = 0; n < modes.size(); ++n)
      factors.push_back(tensor(parts[n + 1], {letters[n], summed[std::min(n, lastRank)]}));
    return sum(summed, product(factors));
  }

  NodePtr operand(const Reference& use) {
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
    if (modelModes == nullptr) return tensor(parts[0], bindAll(use, parts[0].modes));
    if (use.part.text.empty()) return wholeModel(use, *modelModes, parts);
    const auto which = findPart(*source, use.part.text);
    if (!which) {
      fail(use.part.place,
           formatted("The model has no such part. It has {}, and {} to factor{}, each also by the "
                     "name of its mode.",
                     parts[0].name, parts[1].name, modelModes->size()));
    }
    return tensor(parts[*which], bindAll(use, parts[*which].modes));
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
  std::vector<Binding> bindings_;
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
