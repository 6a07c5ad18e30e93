#include "fibra/operations/operand.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/operations/parameter.hpp"

namespace fibra {
namespace {

constexpr std::string_view kRandomPrefix = "random:";

}  // namespace

std::string RandomOperand::name() const {
  return formatted("{}{}x{}:{}", kRandomPrefix, rows, columns, seed);
}

std::optional<RandomOperand> parseRandomOperand(const std::string& text) {
  if (!text.starts_with(kRandomPrefix)) return std::nullopt;
  const std::string_view rest = std::string_view(text).substr(kRandomPrefix.size());
  const std::string_view size = rest.substr(0, rest.find(':'));
  const std::size_t times = size.find_first_of("xX");
  const auto number = [&](std::string_view digits, double least) {
    try {
      const Parameter whole{.name = {},
                            .type = ParameterType::Integer,
                            .label = {},
                            .help = {},
                            .minimum = least,
                            .maximum = 4294967295.0};
      return static_cast<Index>(std::get<std::int64_t>(parseValue(whole, digits)));
    } catch (const UsageError&) {
      throw UsageError(
          formatted("A random operand is written random:ROWSxCOLUMNS[:SEED], not \"{}\".", text));
    }
  };
  return RandomOperand{number(size.substr(0, times), 1),
                       number(times == std::string_view::npos ? "" : size.substr(times + 1), 1),
                       size.size() < rest.size() ? number(rest.substr(size.size() + 1), 0) : 1};
}

Item itemOf(const Operand& operand) {
  if (const auto* item = std::get_if<Item>(&operand)) return *item;
  const auto& random = std::get<RandomOperand>(operand);
  const Shape shape{random.rows, random.columns};
  if (cellsOf(shape) > availableMemory() / sizeof(double)) {
    throw DoesNotFit(formatted("A dense matrix of {} does not fit in memory.", formatShape(shape)));
  }
  Item item = makeDataItem(
      random.name(),
      std::make_shared<const SparseTensor>(SparseTensor::full(
          unlabelledModes(shape), randomMatrix(shape[0], shape[1], random.seed, 0).release())),
      {.format = "random", .entriesRead = cellsOf(shape)});
  item.recipe = {"read", random.name(), {}};
  return item;
}

}  // namespace fibra
