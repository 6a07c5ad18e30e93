#include "fibra/expression/language/tokens.hpp"

#include <algorithm>
#include <span>

#include "fibra/base/formatted.hpp"

namespace fibra::expression {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

/// As typed, and what it means. The others come from word processors and web pages.
constexpr Pair kSymbols[] = {
    {"**", "^"}, {"+", "+"}, {"-", "-"}, {"*", "*"}, {"/", "/"}, {"^", "^"}, {"=", "="}, {",", ","},
    {";", ";"},  {".", "."}, {"(", "("}, {")", ")"}, {"[", "["}, {"]", "]"}, {"−", "-"}, {"–", "-"},
    {"×", "*"},  {"·", "*"}, {"⋅", "*"}, {"∗", "*"}, {"÷", "/"}, {"²", "²"}, {"³", "³"}};
constexpr Pair kQuotes[] = {{"\"", "\""}, {"“", "”"}, {"`", "`"}};
constexpr Pair kBlanks[] = {{" ", ""},      {"\t", ""},     {"\u00a0", ""}, {"\u2009", ""},
                            {"\u200b", ""}, {"\u202f", ""}, {"\u3000", ""}, {"\ufeff", ""}};
constexpr Pair kLineEnds[] = {{"\r\n", ""}, {"\n", ""}, {"\r", ""}, {"\u2028", ""}, {"\u2029", ""}};

const Pair* startOf(std::string_view text, std::span<const Pair> table) {
  const auto found =
      std::ranges::find_if(table, [&](const Pair& pair) { return text.starts_with(pair.first); });
  return found == table.end() ? nullptr : &*found;
}

bool continuesCharacter(char c) { return (c & 0xc0) == 0x80; }
bool startsDigit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

std::size_t characterLength(std::string_view text) {
  return std::find_if_not(text.begin() + 1, text.end(), continuesCharacter) - text.begin();
}

/// Any character beyond ASCII that has no other meaning is a letter.
bool startsLetter(std::string_view text) {
  if (text.empty()) return false;
  const char c = text[0];
  if ((c & 0x80) == 0) return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  return !startOf(text, kSymbols) && !startOf(text, kQuotes) && !startOf(text, kBlanks) &&
         !startOf(text, kLineEnds);
}

std::size_t wordLength(std::string_view text) {
  std::string_view rest = text;
  while (startsLetter(rest) || startsDigit(rest) || rest.starts_with('\''))
    rest.remove_prefix(characterLength(rest));
  return text.size() - rest.size();
}

std::size_t numberLength(std::string_view text) {
  const auto afterDigits = [&](std::size_t from) {
    return std::min(text.find_first_not_of("0123456789", from), text.size());
  };
  std::size_t length = afterDigits(0);
  if (text.substr(length).starts_with('.')) length = afterDigits(length + 1);
  if (length + 1 < text.size() && (text[length] | 0x20) == 'e') {
    const std::size_t digits =
        length + (text[length + 1] == '+' || text[length + 1] == '-' ? 2 : 1);
    if (startsDigit(text.substr(digits))) length = afterDigits(digits);
  }
  return length;
}

std::size_t lineLength(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && !startOf(text.substr(length), kLineEnds)) ++length;
  return length;
}

/// A closing quote that is doubled stands for itself.
Token quoted(std::string_view text, const Pair& quotes) {
  const std::string_view line = text.substr(0, lineLength(text));
  const std::string_view closing = quotes.second;
  std::string name;
  for (std::size_t from = quotes.first.size();;) {
    const std::size_t found = line.find(closing, from);
    if (found == std::string_view::npos) return {TokenKind::Unknown, {0, line.size()}, "\""};
    name += line.substr(from, found - from);
    from = found + closing.size();
    if (!line.substr(from).starts_with(closing)) return {TokenKind::Name, {0, from}, name};
    name += closing;
    from += closing.size();
  }
}

Token firstToken(std::string_view text) {
  const auto plain = [&](TokenKind kind, std::size_t length) {
    return Token{kind, {0, length}, std::string(text.substr(0, length))};
  };
  if (const Pair* end = startOf(text, kLineEnds))
    return plain(TokenKind::LineEnd, end->first.size());
  if (text[0] == '#') return plain(TokenKind::Comment, lineLength(text));
  if (const Pair* quotes = startOf(text, kQuotes)) return quoted(text, *quotes);
  if (startsDigit(text.substr(text[0] == '.' ? 1 : 0)))
    return plain(TokenKind::Number, numberLength(text));
  if (const Pair* symbol = startOf(text, kSymbols))
    return {TokenKind::Symbol, {0, symbol->first.size()}, std::string(symbol->second)};
  return startsLetter(text) ? plain(TokenKind::Name, wordLength(text))
                            : plain(TokenKind::Unknown, characterLength(text));
}

std::size_t characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continuesCharacter);
}

std::string describe(std::string_view text, Place place, const std::string& problem) {
  // A long line is shown only around the place.
  constexpr std::size_t kContext = 50;
  std::size_t line = 1;
  std::size_t start = 0;
  std::size_t end = lineLength(text);
  for (; end < place.begin && end < text.size(); end = start + lineLength(text.substr(start))) {
    start = end + startOf(text.substr(end), kLineEnds)->first.size();
    ++line;
  }
  const std::size_t begin = std::clamp(place.begin, start, end);
  const std::size_t column = characters(text.substr(start, begin - start)) + 1;
  start = std::max(start, begin - std::min(begin, kContext));
  end = std::min(end, begin + kContext);
  while (start < begin && continuesCharacter(text[start])) ++start;
  while (end < text.size() && continuesCharacter(text[end])) ++end;
  std::string shown(text.substr(start, end - start));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  const std::size_t marks =
      characters(text.substr(begin, std::clamp(place.end, begin, end) - begin));
  return formatted("Line {}, column {}: {}\n  {}\n  {}{}", line, column, problem, shown,
                   std::string(characters(text.substr(start, begin - start)), ' '),
                   std::string(std::max<std::size_t>(marks, 1), '^'));
}

}  // namespace

ExpressionError::ExpressionError(std::string_view text, Place place, const std::string& problem)
    : Error(describe(text, place, problem)), place_(place), problem_(problem) {}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  bool inBrackets = false;
  for (std::size_t at = 0; at < text.size();) {
    if (const Pair* blank = startOf(text.substr(at), kBlanks)) {
      at += blank->first.size();
      continue;
    }
    Token token = firstToken(text.substr(at));
    token.place = {at, at + token.place.end};
    at = token.place.end;
    if (token.kind == TokenKind::Symbol) {
      inBrackets = token.text == "[" || (inBrackets && token.text == ",");
      if (token.text == "(" && !tokens.empty() && tokens.back().kind == TokenKind::Name &&
          std::ranges::count(kFunctionNames, tokens.back().text) > 0) {
        tokens.back().kind = TokenKind::Function;
      }
    }
    if (token.kind == TokenKind::Name && inBrackets) token.kind = TokenKind::Index;
    tokens.push_back(std::move(token));
  }
  return tokens;
}

std::string spelled(std::string_view name) {
  if (startsLetter(name) && wordLength(name) == name.size()) return std::string(name);
  std::string text = "\"";
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

}  // namespace fibra::expression
