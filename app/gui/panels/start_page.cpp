#include "fibra/gui/panels/start_page.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QDir>
#include <QPushButton>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr int kWidth = 480;
constexpr int kMostRecent = 6;

}  // namespace

StartPage::StartPage(QAction* open, QAction* trySample, QAction* importTable)
    : recent_(new QWidget) {
  auto* card = new QWidget;
  card->setFixedWidth(kWidth);
  QBoxLayout* column = columnIn(card, 14);

  auto* icon = new QLabel;
  icon->setPixmap(QIcon(":/icons/fibra.svg").pixmap(52));
  QBoxLayout* title = rowIn(nullptr, 14);
  title->addWidget(icon);
  title->addWidget(plainLabel("Fibra", "title"), 1);
  column->addLayout(title);
  column->addWidget(paragraph("See a sparse tensor, and find the patterns that it is made of."));

  QBoxLayout* buttons = rowIn(nullptr, 10);
  for (QAction* action : {trySample, open, importTable}) {
    if (action == nullptr) continue;
    auto* button = new QPushButton(action == open          ? "Open…"
                                   : action == importTable ? "Import Table…"
                                                           : "Try the sample");
    button->setMinimumSize(150, 36);
    button->setAutoDefault(true);
    if (action == trySample) {
      setRole(button, "primary");
      setFocusProxy(button);
    }
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    buttons->addWidget(button);
  }
  buttons->addStretch();
  column->addLayout(buttons);
  column->addWidget(
      paragraph("Or drop files or a folder here: tables (CSV, Excel, Parquet, logs), tensors or "
                "matrices (FROSTT, Tensor Toolbox, Matrix Market, NumPy, MATLAB, HDF5, AnnData), "
                "or a Fibra project. The sample is a year of flights from New York.",
                "muted"));
  columnIn(recent_, 2)->setContentsMargins(0, 10, 0, 0);
  column->addWidget(recent_);
  columnIn(this)->addWidget(card, 0, Qt::AlignCenter);
}

void StartPage::setRecentFiles(const QStringList& paths) {
  clearLayout(recent_->layout());
  recent_->setVisible(!paths.isEmpty());
  recent_->layout()->addWidget(plainLabel("RECENT", "heading"));
  for (const QString& path : paths.mid(0, kMostRecent)) {
    const QString shown =
        fontMetrics().elidedText(QDir::toNativeSeparators(path), Qt::ElideLeft, kWidth - 20);
    auto* button = new QPushButton(withoutMnemonics(shown));
    setRole(button, "link");
    button->setAutoDefault(true);
    button->setToolTip(toolTipOf(path));
    connect(button, &QPushButton::clicked, this, [this, path] { emit fileChosen(path); });
    recent_->layout()->addWidget(button);
  }
}

}  // namespace fibra::gui
