#include "fibra/gui/help/guide_window.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QScreen>
#include <QScrollBar>
#include <QShortcut>
#include <algorithm>

#include "fibra/gui/help/guide_browser.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr int kListWidth = 236;
/// An amber that text of either theme can be read on.
constexpr QRgb kMatch = qRgba(240, 176, 40, 70);

}  // namespace

GuideWindow::GuideWindow()
    : pages_(guidePages()),
      list_(new QListWidget),
      browser_(new GuideBrowser),
      wanted_(new QLineEdit),
      count_(plainLabel({}, "muted")) {
  setObjectName("guide");
  setAttribute(Qt::WA_QuitOnClose, false);
  listPages();
  QBoxLayout* column = columnIn(this);
  column->addWidget(makeBar());
  QBoxLayout* halves = rowIn(nullptr, 0);
  column->addLayout(halves, 1);
  halves->addWidget(list_);
  halves->addWidget(browser_, 1);
  resize(QSize(1100, 820).boundedTo(screen()->availableSize() - QSize(40, 60)));

  connect(browser_, &QTextBrowser::sourceChanged, this, &GuideWindow::followPage);
  connect(list_, &QListWidget::currentItemChanged, this, [this](QListWidgetItem* entry) {
    const auto found = std::ranges::find(entries_, entry);
    if (found == entries_.end()) return;
    browser_->setSource(pages_[found - entries_.begin()].address);
    if (!browser_->extraSelections().isEmpty()) step(1);
  });
  connect(wanted_, &QLineEdit::textChanged, this, &GuideWindow::search);
  connect(wanted_, &QLineEdit::returnPressed, this, [this] { step(1); });
  const auto on = [this](const QList<QKeySequence>& keys, const std::function<void()>& command) {
    auto* shortcut = new QShortcut(this);
    shortcut->setKeys(keys);
    connect(shortcut, &QShortcut::activated, this, command);
  };
  on({QKeySequence::Find}, [this] {
    wanted_->setFocus();
    wanted_->selectAll();
  });
  on(QKeySequence::keyBindings(QKeySequence::FindNext), [this] { step(1); });
  on(QKeySequence::keyBindings(QKeySequence::FindPrevious) << QKeySequence("Shift+Return"),
     [this] { step(-1); });
  on({QKeySequence("Ctrl+W")}, [this] { close(); });
  on({Qt::Key_Escape}, [this] {
    if (wanted_->text().isEmpty()) close();
    wanted_->clear();
    browser_->setFocus();
  });
  browser_->setSource(pages_.at(0).address);
  browser_->setFocus();
}

QWidget* GuideWindow::makeBar() {
  auto* bar = new QWidget;
  bar->setObjectName("buttonBar");
  QBoxLayout* row = rowIn(bar);
  row->setContentsMargins(12, 8, 12, 8);
  const auto addButton = [&](const char* text, QKeySequence::StandardKey key, auto go, auto can) {
    auto* button = new QPushButton(text);
    button->setEnabled(false);
    button->setMinimumWidth(88);
    button->setShortcut(key);
    button->setToolTip(button->shortcut().toString(QKeySequence::NativeText));
    connect(button, &QPushButton::clicked, browser_, go);
    connect(browser_, can, button, &QWidget::setEnabled);
    row->addWidget(button);
  };
  addButton("Back", QKeySequence::Back, &QTextBrowser::backward, &QTextBrowser::backwardAvailable);
  addButton("Forward", QKeySequence::Forward, &QTextBrowser::forward,
            &QTextBrowser::forwardAvailable);
  count_->setObjectName("matches");
  wanted_->setObjectName("find");
  wanted_->setAccessibleName("Find in all pages");
  wanted_->setPlaceholderText("Find in all pages");
  wanted_->setToolTip("Enter goes to the next match, and Shift+Enter to the one before.");
  wanted_->setFixedWidth(260);
  row->addStretch();
  row->addWidget(count_);
  row->addWidget(wanted_);
  return bar;
}

void GuideWindow::listPages() {
  list_->setObjectName("guidePages");
  list_->setAccessibleName("Pages");
  list_->setFixedWidth(kListWidth);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setWordWrap(true);
  list_->ensurePolished();  // The style sheet sets the rows' heights.
  QFont small = font();
  small.setPixelSize(10);
  small.setBold(true);
  for (std::size_t k = 0; k < pages_.size(); ++k) {
    if (k == 0 || pages_[k].isReference != pages_[k - 1].isReference) {
      auto* heading = new QListWidgetItem(k == 0 ? "MANUAL" : "REFERENCE", list_);
      heading->setFlags({});
      heading->setFont(small);
      heading->setTextAlignment(Qt::AlignLeft | Qt::AlignBottom);
      heading->setSizeHint({0, 34});
    }
    entries_.push_back(new QListWidgetItem(pages_[k].title, list_));
  }
}

void GuideWindow::followPage(const QUrl& address) {
  const auto found =
      std::ranges::find(pages_, address.adjusted(QUrl::RemoveFragment), &GuidePage::address);
  if (found == pages_.end()) return;
  shown_ = static_cast<int>(found - pages_.begin());
  const QSignalBlocker quiet(list_);
  list_->setCurrentItem(entries_[shown_]);
  setWindowTitle(pages_[shown_].title + " — Fibra");
  markMatches();
}

void GuideWindow::search() {
  const QString text = wanted_->text();
  for (std::size_t k = 0; k < pages_.size(); ++k) {
    const qsizetype count = text.isEmpty() ? 0 : pages_[k].text.count(text, Qt::CaseInsensitive);
    entries_[k]->setText(pages_[k].title + (count > 0 ? QString(" (%1)").arg(count) : QString()));
    QFont font = list_->font();
    font.setBold(count > 0);
    entries_[k]->setFont(font);
  }
  // A longer text may still match where the shorter one did.
  QTextCursor cursor = browser_->textCursor();
  if (cursor.hasSelection()) {
    cursor.setPosition(cursor.selectionStart());
    browser_->setTextCursor(cursor);
  }
  text.isEmpty() ? markMatches() : step(1);
}

void GuideWindow::step(int direction) {
  const QString text = wanted_->text();
  if (text.isEmpty()) return;
  const auto flags = QTextDocument::FindFlags().setFlag(QTextDocument::FindBackward, direction < 0);
  const int count = static_cast<int>(pages_.size());
  const int first = shown_;
  bool found = browser_->find(text, flags);
  for (int k = 1; !found && k <= count; ++k) {
    const GuidePage& page = pages_[(first + direction * k + count) % count];
    if (!page.text.contains(text, Qt::CaseInsensitive)) continue;
    if (k < count) browser_->setSource(page.address);
    browser_->moveCursor(direction > 0 ? QTextCursor::Start : QTextCursor::End);
    found = browser_->find(text, flags);
  }
  // A match at the edge is easily missed.
  const int height = browser_->viewport()->height();
  const int offCentre = browser_->cursorRect().center().y() - height / 2;
  QScrollBar* bar = browser_->verticalScrollBar();
  if (found && std::abs(offCentre) > height * 2 / 5) bar->setValue(bar->value() + offCentre);
  markMatches();
}

void GuideWindow::markMatches() {
  const QString text = wanted_->text();
  QList<QTextEdit::ExtraSelection> marks;
  qsizetype current = 0;
  for (QTextCursor match = browser_->document()->find(text); !match.isNull();
       match = browser_->document()->find(text, match)) {
    const bool selected = match.selectedText() == browser_->textCursor().selectedText() &&
                          match.selectionStart() == browser_->textCursor().selectionStart();
    marks.append({match, {}});
    marks.last().format.setBackground(QColor::fromRgba(kMatch));
    if (selected) current = marks.size();
  }
  browser_->setExtraSelections(marks);
  const bool anywhere = std::ranges::any_of(
      pages_, [&](const GuidePage& page) { return page.text.contains(text, Qt::CaseInsensitive); });
  count_->setText(text.isEmpty() ? QString()
                  : !anywhere    ? "No page has this"
                  : current > 0  ? QString("%1 of %2 on this page").arg(current).arg(marks.size())
                                 : QString("%1 on this page").arg(marks.size()));
}

}  // namespace fibra::gui
