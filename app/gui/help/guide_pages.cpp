#include "fibra/gui/help/guide_pages.hpp"

#include <QDir>
#include <QFontDatabase>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>
#include <QTextTable>
#include <algorithm>
#include <array>

namespace fibra::gui {
namespace {

constexpr int kTextSize = 14;
constexpr std::array kHeadingSizes{28, 21, 16};
constexpr QTextDocument::MarkdownFeatures kDialect(QTextDocument::MarkdownDialectGitHub |
                                                   QTextDocument::MarkdownNoHTML);

void setMarkdown(QTextDocument& document, const QString& markdown) {
  document.setUndoRedoEnabled(false);
  document.setMarkdown(markdown, kDialect);
  // Qt keeps the backslash that code in a table needs before a bar.
  for (QTextCursor bar = document.find("\\|"); !bar.isNull(); bar = document.find("\\|", bar)) {
    if (bar.currentTable() != nullptr) bar.insertText("|");
  }
}

QString anchorOf(const QString& heading) {
  static const QRegularExpression dropped(R"([^\p{L}\p{N} _-])");
  return heading.toLower().remove(dropped).replace(' ', '-');
}

bool isCode(const QTextBlock& block) {
  return block.isValid() && block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
}

void styleParagraph(const QTextBlock& block, const Theme& theme) {
  QTextCursor cursor(block);
  QTextBlockFormat format = block.blockFormat();
  const auto space = [&](int above, int below, int between) {
    format.setTopMargin(above);
    format.setBottomMargin(below);
    format.setLineHeight(between, QTextBlockFormat::LineDistanceHeight);
  };
  if (cursor.currentTable() != nullptr) {
    space(0, 0, 1);
  } else if (isCode(block)) {
    space(isCode(block.previous()) ? 0 : 8, isCode(block.next()) ? 0 : 12, 0);
    format.setBackground(theme.panel);
    format.setNonBreakableLines(false);
  } else if (format.headingLevel() > 0) {
    space(block.position() == 0 ? 0 : 24, 6, 0);
  } else {
    block.textList() != nullptr ? space(3, 3, 4) : space(9, 9, 4);
  }
  format.setHeadingLevel(0);  // Or HTML's own sizes would win.
  cursor.setBlockFormat(format);
}

QTextCharFormat styled(QTextCharFormat format, const QTextBlock& block, const QUrl& address,
                       const Theme& theme) {
  const auto level = static_cast<std::size_t>(block.blockFormat().headingLevel());
  const int size =
      level > 0 && level <= kHeadingSizes.size() ? kHeadingSizes[level - 1] : kTextSize;
  const bool code = format.fontFixedPitch() || isCode(block);
  format.clearProperty(QTextFormat::FontSizeAdjustment);
  format.clearProperty(QTextFormat::FontPointSize);
  format.setProperty(QTextFormat::FontPixelSize, code ? size - 1 : size);
  if (code) {
    format.setFontFamilies({QFontDatabase::systemFont(QFontDatabase::FixedFont).family()});
    format.setBackground(theme.panel);
  }
  if (format.isImageFormat())
    format.setProperty(QTextFormat::ImageMaxWidth, QTextLength(QTextLength::PercentageLength, 100));
  if (format.anchorHref().isEmpty()) return format;
  const QUrl target = address.resolved(format.anchorHref());
  const bool within = target.scheme() == address.scheme();
  if (within ? target.path().endsWith(".md") && QFile::exists(':' + target.path())
             : target.scheme().startsWith("http")) {
    format.setAnchorHref(target.toString());
    format.setForeground(theme.accent);
  } else {
    format.setAnchor(false);
    format.clearProperty(QTextFormat::AnchorHref);
    format.clearForeground();
    format.setFontUnderline(false);
  }
  return format;
}

void styleWords(const QTextBlock& block, const QUrl& address, const Theme& theme) {
  QTextCursor cursor(block);
  for (const QTextLayout::FormatRange& range : block.textFormats()) {
    QTextCharFormat format = styled(range.format, block, address, theme);
    if (block.blockFormat().headingLevel() > 0 && range.start == 0) {
      format.setAnchor(true);
      format.setAnchorNames({anchorOf(block.text())});
    }
    cursor.setPosition(block.position() + range.start);
    cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
    cursor.setCharFormat(format);
  }
}

void styleTable(QTextTable& table, const Theme& theme) {
  QTextTableFormat format = table.format();
  format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
  format.setBorder(0);
  format.setBorderCollapse(true);
  format.setCellSpacing(0);
  format.setTopMargin(8);
  format.setBottomMargin(12);
  table.setFormat(format);
  for (int row = 0; row < table.rows(); ++row) {
    for (int column = 0; column < table.columns(); ++column) {
      QTextTableCellFormat cell;
      cell.setPadding(6);
      cell.setBottomBorder(1);
      cell.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
      cell.setBottomBorderBrush(theme.rule);
      if (row == 0) cell.setBackground(theme.panel);
      table.cellAt(row, column).setFormat(cell);
    }
  }
}

}  // namespace

std::vector<GuidePage> guidePages() {
  // The rest follow in the order of their names.
  const QStringList order{"introduction", "guide",    "tutorials", "installing", "data",
                          "models",       "window",   "python",    "glossary",   "methods",
                          "more-models",  "findings", "tuning",    "tables",     "formats",
                          "command-line", "commands"};
  const auto isReference = [](const QFileInfo& file) { return file.path().endsWith("reference"); };
  const auto placeOf = [&](const QFileInfo& file) {
    return std::pair(isReference(file), order.contains(file.baseName())
                                            ? order.indexOf(file.baseName())
                                            : order.size());
  };
  QFileInfoList files =
      QDir(":/docs/manual").entryInfoList() + QDir(":/docs/reference").entryInfoList();
  std::ranges::stable_sort(files, {}, placeOf);
  std::vector<GuidePage> pages;
  for (const QFileInfo& each : files) {
    QFile file(each.filePath());
    if (!file.open(QIODevice::ReadOnly)) continue;
    QTextDocument document;
    setMarkdown(document, QString::fromUtf8(file.readAll()));
    pages.push_back({QUrl("qrc" + each.filePath()), document.firstBlock().text(),
                     document.toPlainText(), isReference(each)});
  }
  return pages;
}

QString guideHtml(const QString& markdown, const QUrl& address, const Theme& theme) {
  QTextDocument document;
  QFont font;
  font.setPixelSize(kTextSize);
  document.setDefaultFont(font);
  setMarkdown(document, markdown);
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    styleWords(block, address, theme);
    styleParagraph(block, theme);
  }
  for (QTextFrame* frame : document.rootFrame()->childFrames()) {
    if (auto* table = qobject_cast<QTextTable*>(frame)) styleTable(*table, theme);
  }
  return document.toHtml();
}

}  // namespace fibra::gui
