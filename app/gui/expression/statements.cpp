#include "fibra/gui/expression/statements.hpp"

#include <algorithm>
#include <set>

namespace fibra::gui {
namespace {

using expression::Token;
using expression::TokenKind;

bool isSymbol(const Token& token, std::string_view among) {
  return token.kind == TokenKind::Symbol && among.find(token.text) != std::string_view::npos;
}

bool isEquals(const Token& token) { return isSymbol(token, "="); }

}  // namespace

bool Statement::defines() const { return hasNameAt(0) && std::ranges::any_of(tokens, isEquals); }

std::size_t Statement::order() const {
  return std::ranges::count(tokens.begin(), std::ranges::find_if(tokens, isEquals),
                            TokenKind::Index, &Token::kind);
}

bool Statement::hasNameAt(std::size_t token) const {
  return token < tokens.size() && tokens[token].kind == TokenKind::Name &&
         (token == 0 || !isSymbol(tokens[token - 1], "."));
}

std::vector<Statement> statementsIn(std::string_view text) {
  std::vector<Statement> statements(1);
  int depth = 0;
  bool afterSemicolon = false;
  for (Token& token : expression::tokenize(text)) {
    // A line that starts with an operator goes on from the one before.
    if (statements.size() > 1 && statements.back().tokens.empty() && !afterSemicolon &&
        isSymbol(token, "+-*/^"))
      statements.pop_back();
    std::vector<Token>& current = statements.back().tokens;
    depth += static_cast<int>(isSymbol(token, "([")) - static_cast<int>(isSymbol(token, ")]"));
    const bool lineEnd = token.kind == TokenKind::LineEnd;
    const bool goesOn = current.empty() || depth > 0 || isSymbol(current.back(), "+-*/^=");
    if (isSymbol(token, ";") || (lineEnd && !goesOn)) {
      statements.emplace_back();
      depth = 0;
      afterSemicolon = !lineEnd;
    } else if (!lineEnd && token.kind != TokenKind::Comment) {
      current.push_back(std::move(token));
    }
  }
  return statements;
}

std::string withOperandsRenamed(const std::string& text,
                                const std::map<std::string, std::string>& names) {
  std::set<std::string> given;
  for (const auto& [before, after] : names) given.insert(after);
  std::set<std::string> taken = given;
  for (const Token& token : expression::tokenize(text)) taken.insert(token.text);

  std::map<std::string, std::string> meant = names;
  std::string result;
  std::size_t copied = 0;
  const auto rename = [&](const Token& token, const std::string& name) {
    if (name == token.text) return;
    result += text.substr(copied, token.place.begin - copied) + expression::spelled(name);
    copied = token.place.end;
  };
  for (const Statement& statement : statementsIn(text)) {
    const std::vector<Token>& tokens = statement.tokens;
    const bool defines = statement.defines();
    std::string defined = defines ? tokens[0].text : "";
    if (given.contains(defined)) {
      while (taken.contains(defined)) defined += '\'';
      taken.insert(defined);
      rename(tokens[0], defined);
    }
    for (std::size_t k = defines ? 1 : 0; k < tokens.size(); ++k) {
      const auto found = meant.find(tokens[k].text);
      if (statement.hasNameAt(k) && found != meant.end()) rename(tokens[k], found->second);
    }
    if (defines) meant[tokens[0].text] = defined;
  }
  return result + text.substr(copied);
}

int utf16Length(std::string_view text) {
  int length = 0;
  for (const unsigned char byte : text) length += byte >= 0xf0 ? 2 : (byte & 0xc0) == 0x80 ? 0 : 1;
  return length;
}

}  // namespace fibra::gui
