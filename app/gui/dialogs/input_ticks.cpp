#include "fibra/gui/dialogs/input_ticks.hpp"

#include <QBoxLayout>
#include <QListWidget>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr const char* kTicked = "ticked";

class InputTicks : public DialogInputs {
 public:
  InputTicks(const std::vector<Item>& items, const Call& call) : list_(new QListWidget) {
    list_->setObjectName("inputs");
    list_->setAccessibleName("Inputs");
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setFixedHeight(6 * (fontMetrics().height() + 6) + 6);
    for (const Item& item : items) {
      const bool given = std::ranges::any_of(call.inputs, [&](const Given& each) {
        const auto* own = std::get_if<Item>(&each.operand);
        return own != nullptr && own->id == item.id;
      });
      auto* row = new QListWidgetItem(qt(item.name), list_);
      row->setCheckState(given ? Qt::Checked : Qt::Unchecked);
      row->setSizeHint({0, fontMetrics().height() + 6});
      if (given && list_->currentRow() < 0) list_->setCurrentItem(row);
    }
    columnIn(this)->addWidget(list_);
    connect(list_, &QListWidget::itemChanged, this, &DialogInputs::edited);
    setFocusProxy(list_);
  }

  /// With a 1 or a 0 for each item.
  Arguments arguments() const override {
    std::string ticks;
    for (int k = 0; k < list_->count(); ++k)
      ticks += list_->item(k)->checkState() == Qt::Checked ? '1' : '0';
    if (ticks.find('1') == std::string::npos) throw UsageError("Tick at least one input.");
    return {{kTicked, ticks}};
  }

 private:
  QListWidget* list_;
};

}  // namespace

void askForManyInputs(const CallQuestion& question) {
  const Call& call = question.call;
  const Operation& operation = *call.operation;
  std::vector<Item> items;
  std::ranges::copy_if(question.project.items(), std::back_inserter(items),
                       [](const Item& item) { return !item.record.bench && !item.isNumber(); });
  askWithEstimate(question,
                  {.title = qt(operation.title),
                   .introduction = qt(operation.help),
                   .verb = "Run",
                   .parameters = operation.parameters(call.arguments),
                   .arguments = call.arguments,
                   .inputs = new InputTicks(items, call),
                   .waiting = "Checking…",
                   .verdictLines = 2},
                  [call, items](const Arguments& arguments) {
                    Call chosen(call.operation->key, {}, arguments);
                    chosen.arguments.erase(kTicked);
                    const std::string ticks = argument<std::string>(arguments, kTicked).value();
                    for (std::size_t k = 0; k < items.size(); ++k) {
                      if (ticks[k] == '1')
                        chosen.inputs.push_back({call.operation->inputs[0].role, items[k]});
                    }
                    return chosen;
                  });
}

}  // namespace fibra::gui
