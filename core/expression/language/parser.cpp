#include <algorithm>
#include <charconv>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/expression/language/syntax.hpp"

namespace fibra::expression {
namespace {

using Kind = Syntax::Kind;

Syntax around(Kind kind, Syntax child) {
  Syntax syntax{kind};
  syntax.children.push_back(std::move(child));
  return syntax;
}

bool isOneOf(const Token& token, std::string_view symbols) {
  return token.kind == TokenKind::Symbol && symbols.find(token.text) != std::string_view::npos;
}

/// Without comments, and without the line ends that a statement runs on over: those within
/// parentheses or brackets, and those beside an operator.
std::vector<Token> meaningfulTokens(std::string_view text) {
  std::vector<Token> tokens;
  int open = 0;
  for (Token& token : tokenize(text)) {
    if (token.kind == TokenKind::Comment) continue;
    const bool afterLine = !tokens.empty() && tokens.back().kind == TokenKind::LineEnd;
    if (token.kind == TokenKind::LineEnd &&
        (tokens.empty() || afterLine || open > 0 || isOneOf(tokens.back(), "+-*/^="))) {
      continue;
    }
    if (afterLine && isOneOf(token, "+-*/^")) tokens.pop_back();
    open += static_cast<int>(isOneOf(token, "([")) - static_cast<int>(isOneOf(token, ")]"));
    tokens.push_back(std::move(token));
  }
  const std::size_t end = tokens.empty() ? 0 : tokens.back().place.end;
  tokens.push_back({TokenKind::LineEnd, {end, end}, ""});
  return tokens;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), tokens_(meaningfulTokens(text)) {}

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    while (at_ + 1 < tokens_.size()) {
      if (endsStatement()) {
        ++at_;
      } else {
        all.push_back(statement());
      }
    }
    if (all.empty()) fail("Write a statement, such as C[i,k] = A[i,j] * B[j,k].");
    return all;
  }

 private:
  const Token& next() const { return tokens_[at_]; }
  bool endsStatement() const { return next().kind == TokenKind::LineEnd || isOneOf(next(), ";"); }
  bool isName() const { return next().kind == TokenKind::Name || next().kind == TokenKind::Index; }

  bool take(std::string_view symbol) {
    if (!isOneOf(next(), symbol)) return false;
    ++at_;
    return true;
  }

  Word word() {
    const Token& token = tokens_[at_++];
    return {token.text, token.place, token.text.size() < token.place.end - token.place.begin};
  }

  [[noreturn]] void fail(Place place, const std::string& problem) const {
    throw ExpressionError(text_, place, problem);
  }

  [[noreturn]] void fail(const std::string& problem) const {
    if (next().kind != TokenKind::Unknown) fail(next().place, problem);
    fail(next().place, next().text == "\"" ? "This quote is never closed."
                       : next().text == "@"
                           ? "Write a product with *. The indices say what is summed."
                           : formatted("\"{}\" has no meaning in an expression.", next().text));
  }

  Statement statement() {
    const std::string form = "A statement names its result first, as in y[i] = … or t = …";
    if (!isName()) fail(form);
    Statement statement{reference(), {}};
    if (!statement.left.part.text.empty())
      fail(statement.left.place, "A name with a dot in it goes in quotes.");
    for (const Word& index : statement.left.indices) {
      if (index.quoted) fail(index.place, "A label can be selected only on the right.");
    }
    if (!take("=")) fail(form);
    statement.terms = terms();
    if (isOneOf(next(), ")]")) fail(formatted("This {} closes nothing.", next().text));
    if (!endsStatement()) failAfterOperand();
    return statement;
  }

  [[noreturn]] void failAfterOperand() const {
    if (isOneOf(next(), ",") && tokens_[at_ - 1].kind == TokenKind::Number &&
        tokens_[at_ + 1].kind == TokenKind::Number) {
      fail("Write a number with a decimal point and without commas, as in 1500.25.");
    }
    if (isOneOf(next(), "=,")) fail("Part statements with ; or a new line.");
    if (isOneOf(next(), "[")) fail("Only a name takes indices.");
    const bool twoWords = isName() && tokens_[at_ - 1].kind == TokenKind::Name;
    fail(twoWords ? "A name with blanks in it goes in double quotes. For a product, write *."
                  : "An operator is missing before this. For a product, write *.");
  }

  std::vector<Syntax> terms() {
    std::vector<Syntax> all;
    all.push_back(product());
    for (bool minus = false; (minus = take("-")) || take("+");)
      all.push_back(minus ? around(Kind::Negate, product()) : product());
    return all;
  }

  Syntax product() {
    Syntax all = around(Kind::Product, factor());
    for (bool divides = false; (divides = take("/")) || take("*");)
      all.children.push_back(divides ? around(Kind::Reciprocal, factor()) : factor());
    return all.children.size() == 1 ? std::move(all.children[0]) : std::move(all);
  }

  /// A sign binds less tightly than a power, and powers group from the right.
  Syntax factor() {
    if (depth_++ > kMostNesting)
      fail(formatted("Parentheses, powers and signs can be nested {} deep.", kMostNesting));
    Syntax result = take("-") ? around(Kind::Negate, factor()) : take("+") ? factor() : power();
    --depth_;
    return result;
  }

  Syntax power() {
    Syntax base = primary();
    const int raised = take("²") ? 2 : take("³") ? 3 : 0;
    if (raised == 0 && !take("^")) return base;
    Syntax result = around(Kind::Power, std::move(base));
    result.children.push_back(raised > 0 ? Syntax{.number = static_cast<double>(raised)}
                                         : factor());
    return result;
  }

  Syntax primary() {
    if (next().kind == TokenKind::Function) {
      const auto function = std::ranges::find(kFunctionNames, word().text) - kFunctionNames;
      Syntax call = around(Kind::Function, group());
      call.function = static_cast<Function>(function);
      return call;
    }
    if (isOneOf(next(), "(")) return group();
    if (next().kind != TokenKind::Number && !isName()) {
      fail(endsStatement() ? "The statement ends where an operand should follow."
                           : "An operand or a number should stand here.");
    }
    if (++operands_ > kMostOperands)
      fail(formatted("An expression can have {} operands and numbers.", kMostOperands));
    if (isName()) return {.kind = Kind::Reference, .reference = reference()};
    const auto [digits, place, quoted] = word();
    Syntax number;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number.number).ec !=
        std::errc()) {
      fail(place, "This number is outside the range from 5e-324 to 1.8e308.");
    }
    return number;
  }

  Syntax group() {
    const Place opening = word().place;
    Syntax all{Kind::Add, terms()};
    if (endsStatement() || isOneOf(next(), "]")) fail(opening, "This ( is never closed.");
    // Within parentheses, a new line has not ended the statement.
    const auto between =
        text_.substr(tokens_[at_ - 1].place.end, next().place.begin - tokens_[at_ - 1].place.end);
    if (isName() && between.find('\n') != std::string_view::npos)
      fail(opening, "This ( is never closed.");
    if (isOneOf(next(), ",") && tokens_[at_ + 1].kind != TokenKind::Number)
      fail("A function takes one argument.");
    if (!take(")")) failAfterOperand();
    return all.children.size() == 1 ? std::move(all.children[0]) : std::move(all);
  }

  Reference reference() {
    Reference result{word(), {}, {}, {}};
    if (take(".")) {
      if (!isName()) fail("The name of a model's part should follow the dot, such as factor1.");
      result.part = word();
    }
    if (isOneOf(next(), "(")) {
      fail(result.name.place,
           lowerCase(result.name.text) == "sum"
               ? "There is no need for sum(): an index that is not on the left is summed."
               : formatted("There is no function {0}: there are abs, sqrt, exp, log and log1p. "
                           "Indices go in square brackets, as in {0}[i,j].",
                           spelled(result.name.text)));
    }
    if (isOneOf(next(), "[")) result.indices = indices();
    result.place = {result.name.place.begin, tokens_[at_ - 1].place.end};
    return result;
  }

  std::vector<Word> indices() {
    const Place opening = word().place;
    std::vector<Word> all;
    if (take("]")) return all;
    do {
      if (endsStatement()) fail(opening, "This [ is never closed.");
      if (!isName()) {
        fail(next().kind == TokenKind::Number
                 ? "An index is a name, such as i. To take one label, put it in double quotes."
                 : "An index should stand here, such as i.");
      }
      all.push_back(word());
    } while (take(","));
    if (isOneOf(next(), "["))
      fail(opening, "Brackets hold only indices. A function takes parentheses, as in sqrt(x[i]).");
    if (isName()) fail("Part indices with commas.");
    if (!take("]")) fail(opening, "This [ is not closed after its indices.");
    return all;
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
  std::size_t operands_ = 0;
};

}  // namespace

std::vector<Statement> parse(std::string_view text) {
  if (text.size() > kMostBytes) {
    throw ExpressionError(text.substr(0, kMostBytes + 1), {kMostBytes, kMostBytes},
                          formatted("An expression can be {} bytes long, and this has {}.",
                                    formatCount(kMostBytes), formatCount(text.size())));
  }
  return Parser(text).statements();
}

}  // namespace fibra::expression
