#include "fibra/gui/dialogs/run_on_field.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QFileInfo>
#include <QLineEdit>
#include <QSpinBox>
#include <algorithm>

#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/operations/cluster/parameters.hpp"

namespace fibra::gui {
namespace {

constexpr const char* kProcesses = "processes";
constexpr const char* kHostFile = "hostfile";

}  // namespace

RunOnField::RunOnField(std::function<void()> edited)
    : list_(new ElidedList("run on", "Run on")),
      counted_(new QWidget),
      count_(spinBox(1, 2, 2)),
      hostFile_(new QLineEdit),
      reason_(plainLabel({}, "muted")) {
  list_->addItems({"This computer", "Several local processes", "The hosts of a host file"});
  list_->setFixedWidth(200);
  count_->setFixedWidth(84);
  for (const Parameter& parameter : withClusterParameters({}, {}, false)) {
    if (!sets(parameter.name)) continue;
    QWidget* editor = hostFile_;
    if (parameter.name == kProcesses) {
      count_->setMaximum(static_cast<int>(parameter.maximum));
      editor = count_;
    }
    editor->setObjectName(qt(parameter.name));
    editor->setAccessibleName(qt(parameter.label));
    editor->setToolTip(toolTipOf(qt(parameter.help)));
  }
  reason_->setObjectName("restriction");
  hostFile_->setPlaceholderText("A file with lines such as “node1 slots=4”");
  QAction* browse = hostFile_->addAction(QIcon(":/icons/folder.svg"), QLineEdit::TrailingPosition);
  browse->setText("Choose a host file");
  connect(browse, &QAction::triggered, this, [this] {
    chooseFilesToOpen(window(), "Choose a host file", {"All files (*)"}, false,
                      [this](const QStringList& paths) { hostFile_->setText(paths.first()); });
  });

  QBoxLayout* counted = rowIn(counted_);
  counted->addWidget(count_);
  counted->addWidget(plainLabel("processes", "muted"));
  QBoxLayout* column = columnIn(this, 6);
  QBoxLayout* row = rowIn(nullptr);
  column->addLayout(row);
  for (QWidget* part : QWidgetList{list_, counted_, reason_}) row->addWidget(part);
  row->addStretch();
  column->addWidget(hostFile_);
  showChoice();

  connect(list_, &QComboBox::currentIndexChanged, this, [this, edited](int place) {
    chosen_ = place;
    showChoice();
    edited();
  });
  connect(count_, &QSpinBox::valueChanged, this, edited);
  connect(hostFile_, &QLineEdit::textChanged, this, std::move(edited));
}

bool RunOnField::sets(std::string_view parameter) {
  return parameter == kProcesses || parameter == kHostFile;
}

void RunOnField::restore(const Arguments& arguments) {
  const auto found = arguments.find(kProcesses);
  const auto* count =
      found != arguments.end() ? std::get_if<std::int64_t>(&found->second) : nullptr;
  if (count == nullptr) return;
  const QSignalBlocker quietCount(count_);
  const QSignalBlocker quietFile(hostFile_);
  count_->setValue(static_cast<int>(std::clamp<std::int64_t>(*count, 1, count_->maximum())));
  hostFile_->setText(argumentText(arguments, kHostFile));
  chosen_ = hostFile_->text().isEmpty() ? LocalProcesses : Hosts;
  showChoice();
}

void RunOnField::restrict(const QString& reason) {
  reason_->setText(reason);
  showChoice();
}

void RunOnField::showChoice() {
  const bool free = reason_->text().isEmpty();
  const QSignalBlocker quiet(list_);
  list_->setCurrentIndex(free ? chosen_ : Here);
  list_->setEnabled(free);
  reason_->setVisible(!free);
  counted_->setVisible(severalProcesses());
  hostFile_->setVisible(list_->currentIndex() == Hosts);
}

bool RunOnField::severalProcesses() const { return list_->currentIndex() != Here; }

Arguments RunOnField::arguments() const {
  if (!severalProcesses()) return {};
  Arguments arguments{{kProcesses, std::int64_t{count_->value()}}};
  if (list_->currentIndex() != Hosts) return arguments;
  const QString path = hostFile_->text().trimmed();
  if (path.isEmpty()) throw UsageError("Choose a host file.");
  // A copied command may run in another folder.
  arguments[kHostFile] = QFileInfo(path).absoluteFilePath().toStdString();
  return arguments;
}

}  // namespace fibra::gui
