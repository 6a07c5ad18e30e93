#include "fibra/gui/expression/expression_edit.hpp"

#include <QCompleter>
#include <QFontDatabase>
#include <QSyntaxHighlighter>
#include <algorithm>

#include "fibra/gui/expression/statements.hpp"
#include "fibra/gui/expression/suggestion_list.hpp"

namespace fibra::gui {
namespace {

using expression::TokenKind;

constexpr int kPopupWidth = 420;

/// Dark enough, or light enough, for small text.
QTextCharFormat formatOf(TokenKind kind, const Theme& theme) {
  QTextCharFormat format;
  if (kind == TokenKind::Name) format.setForeground(theme.accent);
  if (kind == TokenKind::Function) format.setForeground(QColor(theme.dark ? 0xd2a8ff : 0x8a36b8));
  if (kind == TokenKind::Index) format.setForeground(QColor(theme.dark ? 0x5fd3a8 : 0x00734f));
  if (kind == TokenKind::Number) format.setForeground(theme.warning);
  if (kind == TokenKind::Comment) format.setForeground(theme.muted);
  return format;
}

}  // namespace

class ExpressionEdit::Highlighter : public QSyntaxHighlighter {
 public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

  Theme theme = Theme::of(false);

 protected:
  void highlightBlock(const QString& text) override {
    const std::string bytes = text.toStdString();
    std::size_t byte = 0;
    int position = 0;
    const auto advanceTo = [&](std::size_t next) {
      position += utf16Length(std::string_view(bytes).substr(byte, next - byte));
      byte = next;
      return position;
    };
    for (const expression::Token& token : expression::tokenize(bytes)) {
      const int begin = advanceTo(token.place.begin);
      setFormat(begin, advanceTo(token.place.end) - begin, formatOf(token.kind, theme));
    }
  }
};

ExpressionEdit::ExpressionEdit(const Project& project)
    : project_(project),
      highlighter_(new Highlighter(document())),
      completer_(new QCompleter(this)),
      suggestions_(new SuggestionList("completions", "Completions")) {
  setObjectName("expression");
  setAccessibleName("Expression");
  setPlaceholderText("C[i,k] = A[i,j] * B[j,k]\n\nCtrl+Space completes a name.\nCtrl+Return runs.");
  setTabChangesFocus(true);
  QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  fixed.setPixelSize(13);
  setFont(fixed);

  completer_->setModel(suggestions_->rows());
  completer_->setPopup(suggestions_);
  completer_->setCompletionMode(QCompleter::UnfilteredPopupCompletion);
  completer_->setMaxVisibleItems(10);
  completer_->setWidget(this);
  connect(completer_, qOverload<const QModelIndex&>(&QCompleter::activated), this,
          [this](const QModelIndex& index) {
            if (index.isValid()) insert(suggestions_->at(index), replaced_);
          });
}

void ExpressionEdit::setTheme(const Theme& theme) {
  highlighter_->theme = theme;
  highlighter_->rehighlight();
}

void ExpressionEdit::replaceText(const QString& text) {
  QTextCursor cursor = textCursor();
  cursor.beginEditBlock();
  cursor.select(QTextCursor::Document);
  cursor.insertText(text);
  cursor.endEditBlock();
  setTextCursor(cursor);
}

void ExpressionEdit::insert(const Suggestion& suggestion, int replaced) {
  QTextCursor cursor = textCursor();
  if (replaced > 0)
    cursor.setPosition(std::max(cursor.position() - replaced, 0), QTextCursor::KeepAnchor);
  const bool hasTail = suggestion.tail.startsWith(document()->characterAt(cursor.selectionEnd()));
  cursor.insertText(suggestion.head + (hasTail ? QString() : suggestion.tail));
  setTextCursor(cursor);
}

void ExpressionEdit::markProblem(std::optional<expression::Place> place) {
  if (!place) {
    setExtraSelections({});
    return;
  }
  const QString text = toPlainText();
  const std::string bytes = text.toStdString();
  int begin = utf16Length(std::string_view(bytes).substr(0, place->begin));
  int end = utf16Length(std::string_view(bytes).substr(0, std::max(place->begin, place->end)));
  // Where something is missing there is nothing to underline, so the character before is.
  if (text.mid(begin, end - begin).trimmed().isEmpty()) {
    while (begin > 0 && text[begin - 1].isSpace()) --begin;
    end = begin;
    begin = std::max(begin - 1, 0);
  }
  QTextEdit::ExtraSelection mark{QTextCursor(document()), {}};
  mark.cursor.setPosition(begin);
  mark.cursor.setPosition(end, QTextCursor::KeepAnchor);
  mark.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
  mark.format.setUnderlineColor(QColor(0xe5484d));
  mark.format.setBackground(QColor(0xe5, 0x48, 0x4d, 48));
  setExtraSelections({mark});
}

void ExpressionEdit::suggest(bool asked) {
  const int position = textCursor().position();
  const bool withinWord = document()->characterAt(position).isLetterOrNumber();
  Suggestions found = withinWord || textCursor().hasSelection()
                          ? Suggestions()
                          : completionsAfter(toPlainText().left(position), project_.items(), asked);
  if (found.list.empty()) {
    suggestions_->hide();
    return;
  }
  replaced_ = found.replaced;
  suggestions_->setSuggestions(std::move(found.list));
  QTextCursor start = textCursor();
  start.setPosition(position - replaced_);
  QRect place = cursorRect(start).translated(viewport()->pos() + QPoint(-8, 2));
  place.setWidth(kPopupWidth);
  completer_->complete(place);
  suggestions_->setCurrentIndex(completer_->completionModel()->index(0, 0));
}

void ExpressionEdit::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  // A Mac's Control key is Qt's Meta, and Command+Space is the system's.
  const bool control = event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::MetaModifier);
  const bool enter = key == Qt::Key_Return || key == Qt::Key_Enter;
  if (control && enter) {
    suggestions_->hide();
    emit runWanted();
  } else if (control && key == Qt::Key_Space) {
    suggest(true);
  } else if (suggestions_->isVisible() && (enter || key == Qt::Key_Tab || key == Qt::Key_Escape)) {
    event->ignore();  // The completer takes it.
  } else {
    const int before = textCursor().position();
    QPlainTextEdit::keyPressEvent(event);
    const bool typed = !event->text().isEmpty() && event->text()[0].isPrint();
    if (typed || (suggestions_->isVisible() && key == Qt::Key_Backspace)) {
      suggest(false);
    } else if (textCursor().position() != before) {
      suggestions_->hide();
    }
  }
}

bool ExpressionEdit::focusNextPrevChild(bool next) {
  return !suggestions_->isVisible() && QPlainTextEdit::focusNextPrevChild(next);
}

}  // namespace fibra::gui
