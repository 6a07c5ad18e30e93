#include <QBoxLayout>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTableView>
#include <set>

#include "fibra/base/list_text.hpp"
#include "fibra/gui/dialogs/preparation_inputs.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/table_view.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

/// A longer mode is sliced by a range that is typed.
constexpr Index kLongestList = 5'000'000;

enum class How { Range, Keep, Drop };

/// The labels of a mode that a search has found, each with a tick or none.
class LabelModel : public QAbstractListModel {
 public:
  void setMode(const Mode& mode) {
    mode_ = mode;
    ticks_.assign(mode.length <= kLongestList ? mode.length : 0, false);
    showOnly({});
  }
  /// Without a list, it shows all.
  void showOnly(std::optional<std::vector<Index>> found) {
    beginResetModel();
    found_ = std::move(found);
    endResetModel();
  }
  void setTickable(bool tickable) {
    tickable_ = tickable;
    showOnly(std::move(found_));
  }
  void tickShown(bool ticked) {
    for (int row = 0; row < rowCount(); ++row) ticks_[indexAt(row)] = ticked;
    if (rowCount() > 0) emit dataChanged(index(0), index(rowCount() - 1));
  }
  void tickWhere(const std::function<bool(Index)>& ticked) {
    for (Index i = 0; i < ticks_.size(); ++i) ticks_[i] = ticked(i);
  }
  const std::vector<bool>& ticks() const { return ticks_; }

  int rowCount(const QModelIndex& parent = {}) const override {
    return parent.isValid() ? 0 : static_cast<int>(found_ ? found_->size() : ticks_.size());
  }
  Qt::ItemFlags flags(const QModelIndex& at) const override {
    return QAbstractListModel::flags(at).setFlag(Qt::ItemIsUserCheckable, tickable_);
  }
  QVariant data(const QModelIndex& at, int role) const override {
    if (role == Qt::DisplayRole) return qt(mode_.label(indexAt(at.row())));
    if (role != Qt::CheckStateRole || !tickable_) return {};
    return ticks_[indexAt(at.row())] ? Qt::Checked : Qt::Unchecked;
  }
  bool setData(const QModelIndex& at, const QVariant& value, int role) override {
    if (role != Qt::CheckStateRole) return false;
    ticks_[indexAt(at.row())] = value.toInt() == Qt::Checked;
    emit dataChanged(at, at);
    return true;
  }

 private:
  Index indexAt(int row) const { return found_ ? (*found_)[row] : row; }

  Mode mode_;
  std::vector<bool> ticks_;
  std::optional<std::vector<Index>> found_;
  bool tickable_ = false;
};

QLineEdit* lineNamed(const char* name, const QString& accessibleName) {
  auto* line = new QLineEdit;
  line->setObjectName(name);
  line->setAccessibleName(accessibleName);
  return line;
}

class SliceInputs : public PreparationInputs {
 public:
  SliceInputs(const Modes& modes, const Arguments& given)
      : modes_(modes), mode_(modeList(modes, given)) {
    how_->addItems({"A range", "The ticked labels", "All but the ticked labels"});
    search_->setPlaceholderText("Search");
    list_->setObjectName("labels");
    list_->horizontalHeader()->hide();
    list_->verticalHeader()->hide();
    list_->setFixedHeight(220);

    QBoxLayout* ends = rowIn(range_, 6);
    ends->addWidget(from_);
    ends->addWidget(plainLabel("to"));
    ends->addWidget(to_);
    QBoxLayout* tools = rowIn(nullptr, 6);
    form_ = formIn(this);
    form_->addRow(fieldLabel("Mode", kLabelWidth), mode_);
    form_->addRow(fieldLabel("Keep", kLabelWidth), how_);
    form_->addRow(fieldLabel("From", kLabelWidth), range_);
    form_->addRow(tools);
    tools->addWidget(search_, 1);
    for (const bool first : {true, false}) {
      auto* button = buttons_[first ? 0 : 1] = new QPushButton;
      button->setAutoDefault(false);
      tools->addWidget(button);
      connect(button, &QPushButton::clicked, this, [this, first] { press(first); });
    }
    form_->addRow(list_);
    setFocusProxy(mode_);

    connect(mode_, &QComboBox::currentIndexChanged, this, &SliceInputs::showMode);
    connect(how_, &QComboBox::currentIndexChanged, this, &SliceInputs::showHow);
    connect(search_, &QLineEdit::textChanged, this, &SliceInputs::search);
    for (QLineEdit* end : {from_, to_})
      connect(end, &QLineEdit::textChanged, this, &DialogInputs::edited);
    connect(labels_, &QAbstractItemModel::dataChanged, this, &DialogInputs::edited);
    connect(&searching_, &LatestTask::failed, search_, [this](const QString& reason) {
      search_->clear();
      search_->setPlaceholderText(reason);
    });
    if (modes.empty()) return;
    showMode();
    restore(given);
  }

  Arguments arguments() const override {
    Arguments arguments{{"mode", mode_->currentData().toString().toStdString()}};
    if (how() == How::Range) {
      for (const QLineEdit* end : {from_, to_}) {
        if (!end->text().trimmed().isEmpty())
          arguments[end->objectName().toStdString()] = end->text().trimmed().toStdString();
      }
      if (arguments.size() == 1) throw UsageError("Give one end of the range, or both.");
      return arguments;
    }
    const std::vector<bool>& ticks = labels_->ticks();
    const auto count = static_cast<std::size_t>(std::count(ticks.begin(), ticks.end(), true));
    if (count == 0) throw UsageError("Tick at least one label.");
    // The shorter of the two lists goes into the recipe.
    const bool listTicked = count <= ticks.size() / 2 || count == ticks.size();
    std::vector<std::string> listed;
    for (Index i = 0; i < ticks.size(); ++i) {
      if (ticks[i] == listTicked) listed.push_back(mode().label(i));
    }
    const std::string list = joinList(listed);
    arguments[(how() == How::Keep) == listTicked ? "keep" : "drop"] = list.empty() ? "\"\"" : list;
    return arguments;
  }

 private:
  const Mode& mode() const { return modes_.at(mode_->currentIndex()); }
  How how() const { return static_cast<How>(how_->currentIndex()); }

  void restore(const Arguments& given) {
    for (QLineEdit* end : {from_, to_})
      end->setText(qt(argument<std::string>(given, end->objectName().toStdString()).value_or("")));
    const bool keeps = given.contains("keep");
    const auto list = argument<std::string>(given, keeps ? "keep" : "drop");
    if (!list || labels_->ticks().empty()) return;
    how_->setCurrentIndex(static_cast<int>(keeps ? How::Keep : How::Drop));
    const std::vector<std::string> listed = splitList(*list);
    const std::set ticked(listed.begin(), listed.end());
    labels_->tickWhere([&](Index index) { return ticked.contains(mode().label(index)); });
  }

  void showMode() {
    QSignalBlocker quiet(this);
    searching_.cancel();
    labels_->setMode(mode());
    for (QLineEdit* line : {from_, to_, search_}) line->clear();
    if (mode().length > 0) {
      from_->setPlaceholderText(qt(mode().label(0)));
      to_->setPlaceholderText(qt(mode().label(mode().length - 1)));
    }
    const bool listed = mode().length <= kLongestList;
    for (QWidget* part : QWidgetList{how_, search_, buttons_[0], buttons_[1], list_})
      part->setEnabled(listed);
    if (!listed) how_->setCurrentIndex(0);
    quiet.unblock();
    showHow();
  }

  void showHow() {
    const bool range = how() == How::Range;
    form_->setRowVisible(range_, range);
    buttons_[0]->setText(range ? "Use as first" : "Tick all shown");
    buttons_[1]->setText(range ? "Use as last" : "Untick them");
    labels_->setTickable(!range);
    emit edited();
  }

  void press(bool first) {
    if (how() != How::Range) {
      labels_->tickShown(first);
    } else if (labels_->rowCount() > 0) {
      const QModelIndex end = labels_->index(first ? 0 : labels_->rowCount() - 1);
      const QModelIndex chosen = list_->selectionModel()->selectedIndexes().value(0, end);
      (first ? from_ : to_)->setText(chosen.data().toString());
    }
  }

  void search(const QString& text) {
    searching_.cancel();
    // What the buttons act on must be what the search finds.
    for (QPushButton* button : buttons_) button->setEnabled(text.isEmpty());
    if (text.isEmpty()) {
      labels_->showOnly({});
      return;
    }
    searching_.run([this, text, searched = mode()](const Job& job) -> Completion {
      std::vector<Index> found;
      for (Index i = 0; i < searched.length; ++i) {
        job.throwIfStopped();
        if (qt(searched.label(i)).contains(text, Qt::CaseInsensitive)) found.push_back(i);
      }
      return [this, found = std::move(found)] {
        labels_->showOnly(found);
        for (QPushButton* button : buttons_) button->setEnabled(true);
      };
    });
  }

  Modes modes_;
  QComboBox* mode_;
  QComboBox* how_ = new ElidedList("how", "What to keep");
  QWidget* range_ = new QWidget;
  QLineEdit* from_ = lineNamed("from", "First label to keep");
  QLineEdit* to_ = lineNamed("to", "Last label to keep");
  QLineEdit* search_ = lineNamed("search", "Search the labels");
  std::array<QPushButton*, 2> buttons_{};
  LabelModel* labels_ = new LabelModel;
  QTableView* list_ = makeTable(labels_, "Labels");
  QFormLayout* form_ = nullptr;
  LatestTask searching_{this};
};

}  // namespace

DialogInputs* makeSliceInputs(const Modes& modes, const Arguments& given) {
  return new SliceInputs(modes, given);
}

}  // namespace fibra::gui
