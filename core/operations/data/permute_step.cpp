#include <ranges>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/data/preparation_step.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/project/project.hpp"
#include "fibra/tensor/subset.hpp"
#include "fibra/view/index_order.hpp"
#include "fibra/view/mode_kind.hpp"

namespace fibra {
namespace {

/// Every index gets a label.
constexpr Index kLongestPermuted = 20'000'000;

std::string orderOf(const Arguments& arguments) {
  return argument<std::string>(arguments, "by").value_or("similar");
}

/// The one that is named; or those with the attribute; or all but times and numbers, if there are
/// any such.
std::vector<std::size_t> modesToPermute(const StepInput& input, const ModeAttributes& attributes) {
  if (input.text("mode")) return {input.mode()};
  std::vector<std::size_t> modes = input.everyMode();
  std::erase_if(modes, [&](std::size_t n) {
    if (orderOf(input.arguments) == "attribute")
      return !findAttribute(attributes[n], input.text("attribute").value());
    const ModeKind kind = kindOf(input.tensor.modes()[n]);
    return kind != ModeKind::Categories && kind != ModeKind::Unlabelled;
  });
  return modes.empty() ? input.everyMode() : modes;
}

/// Null for the modes that stay.
std::vector<OrderPtr> ordersFor(const StepInput& input) {
  const SparseTensor& tensor = input.tensor;
  const std::string by = orderOf(input.arguments);
  if (by == "attribute" && !input.text("attribute"))
    throw UsageError("Name the attribute (--attribute).");
  if ((by == "similar" || by == "rcm") && tensor.order() < 2)
    throw Error(
        "That order follows the entries' places in a second mode, and the data has only one.");
  const ModeAttributes attributes =
      by == "attribute" ? attributesOf(*input.call, tensor.modes()) : ModeAttributes();
  const std::vector<std::size_t> modes = modesToPermute(input, attributes);
  const auto checkLength = [&](std::size_t n) {
    if (tensor.length(n) > kLongestPermuted)
      throw Error(formatted(
          "{} has {} indices, and the limit for permuting is {}. Drop its empty slices first.",
          tensor.modes()[n].title(n), formatCount(tensor.length(n)),
          formatCount(kLongestPermuted)));
  };
  std::ranges::for_each(modes, checkLength);
  std::vector<OrderPtr> orders(tensor.order());
  for (const std::size_t n : modes) {
    if (by == "degree") {
      orders[n] = busiestFirst(tensor, n, input.job);
    } else if (by == "component") {
      orders[n] = orderByComponent(*input.call->find("model")->modelAs<CpModel>(), n, input.job);
    } else if (by == "attribute") {
      orders[n] = orderByAttribute(
          *attributeNamed(attributes, tensor.modes(), n, input.text("attribute").value()),
          tensor.length(n));
    } else if (!orders[n]) {
      const std::size_t partner = partnerOf(tensor.shape(), n);
      checkLength(partner);
      const auto both = by == "rcm" ? narrowestBand(tensor, n, partner, input.job)
                                    : similarTogether(tensor, n, partner, input.job);
      orders[n] = both[0];
      if (!orders[partner] && std::ranges::count(modes, partner) > 0 &&
          partnerOf(tensor.shape(), partner) == n)
        orders[partner] = both[1];
    }
  }
  return orders;
}

AttributeList attributesFrom(const IndexOrder& order, const char* group) {
  Attribute former{"former position"};
  Attribute groups{group};
  for (const Index i : order.indexAt) {
    former.numbers.push_back(i + 1.0);
    if (order.groups.empty()) continue;
    groups.codes.push_back(order.groups[i]);
    while (order.groups[i] != kNoIndex && groups.levels.size() <= order.groups[i])
      groups.levels.push_back(std::to_string(groups.levels.size() + 1));
  }
  AttributeList list{std::make_shared<const Attribute>(std::move(former))};
  if (!groups.levels.empty()) list.push_back(std::make_shared<const Attribute>(std::move(groups)));
  return list;
}

Prepared permute(const StepInput& input) {
  const std::string by = orderOf(input.arguments);
  const std::vector<OrderPtr> orders = ordersFor(input);
  std::vector<std::span<const Index>> positions(orders.size());
  ModeAttributes attributes(orders.size());
  for (std::size_t n = 0; n < orders.size(); ++n) {
    if (!orders[n]) continue;
    positions[n] = orders[n]->positionOf;
    attributes[n] = attributesFrom(*orders[n], by == "component" ? "component" : "community");
  }
  const std::string how = by == "similar"     ? "similarity"
                          : by == "rcm"       ? "RCM"
                          : by == "attribute" ? input.text("attribute").value()
                                              : by;
  return {.result = {prepare::permuted(input.tensor, positions, input.job)},
          .how = (input.text("mode") ? input.modeTitle() + " by " : "by ") + how,
          .attributes = std::move(attributes)};
}

/// Unless a model is named, it is the last CP model beneath the data.
Call withModel(Call call, const Job& /*job*/) {
  if (!call.arguments.contains("by") && call.arguments.contains("attribute"))
    call.arguments["by"] = "attribute";
  if (orderOf(call.arguments) != "component") {
    call.drop("model");
    return call;
  }
  const Item data = call.first();
  for (const Item& item : std::views::reverse(call.project ? std::span(call.project->items())
                                                           : std::span<const Item>())) {
    if (call.find("model") == nullptr && item.parent == data.id && item.isCpModel())
      call.inputs.push_back({"model", item});
  }
  const Item* model = call.find("model");
  if (model == nullptr)
    throw UsageError("That order needs a CP model of this data. Fit one, or name one (--model).");
  if (model->shape != data.shape ||
      !std::ranges::equal(model->modes(), data.modes(), std::not_fn(labelsDiffer)))
    throw Error(formatted("\"{}\" has other modes or labels than \"{}\".", model->name, data.name));
  return call;
}

}  // namespace

PreparationStep permuteStep() {
  return {"permute",
          "Permute the indices",
          "Put the indices in an order that shows blocks or a band. The labels keep the old one.",
          permute,
          PreparationStep::Labels::Kept,
          PreparationStep::Values::Kept,
          {{.name = "by",
            .type = ParameterType::Choice,
            .label = "By",
            .help = "Communities together, the busiest first, near the diagonal, by dominant "
                    "component, or by an attribute.",
            .defaultValue = "similar",
            .choices = {{"similar", "Similarity"},
                        {"degree", "Degree"},
                        {"rcm", "Reverse Cuthill–McKee"},
                        {"component", "Component"},
                        {"attribute", "Attribute"}}},
           modeParameter("The one mode to permute. Unless set: all but times and numbers.", false),
           textParameter("attribute", "Attribute", "To order by.")},
          Input{.role = "model",
                .help = "For the order by component. Unless set: the data's last CP model.",
                .accepts = Accepts::Model,
                .kept = Kept::AsOperand,
                .flag = "model",
                .label = "Model"},
          withModel};
}

}  // namespace fibra
