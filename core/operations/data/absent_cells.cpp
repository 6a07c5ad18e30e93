#include "fibra/operations/data/absent_cells.hpp"

#include <cmath>

#include "fibra/io/assembly.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {

Parameter absentParameter() {
  return {.name = "absent",
          .type = ParameterType::Choice,
          .label = "Absent cells are",
          .help = "What a cell without an entry stands for. Unless set: as the data says.",
          .choices = {{"zero", "zero"}, {"unknown", "unknown"}}};
}

Item withAbsentCells(const Item& data, bool unknown, const Job& job) {
  if (data.dataFacts() != nullptr && data.dataFacts()->absentUnknown == unknown) return data;
  return withTensor(data, withAbsentUnknown(data.tensor(job), unknown));
}

Item withAbsentAsAsked(const Item& data, const Arguments& arguments, const Job& job) {
  const auto absent = argument<std::string>(arguments, "absent");
  return absent ? withAbsentCells(data, absent == "unknown", job) : data;
}

std::optional<Item> withNanForUnknown(const Item& data, const Job& job) {
  const TensorPtr tensor = data.tensor(job);
  if (!io::suitsDenseForm(*tensor)) return std::nullopt;
  return withTensor(data, std::make_shared<const SparseTensor>(SparseTensor::full(
                              tensor->modes(), io::denseValues(*tensor, NAN, false))));
}

Item withUnknownForNan(const Item& data) {
  const TensorPtr tensor = data.tensor();
  const auto isKnown = [&](std::size_t e) { return !std::isnan(tensor->values()[e]); };
  return withTensor(data, withAbsentUnknown(keepEntries(*tensor, isKnown)));
}

Item withTensor(Item data, TensorPtr tensor) {
  Item other = makeDataItem({}, std::move(tensor), data.dataFacts()->report);
  data.shape = std::move(other.shape);
  data.facts = std::move(other.facts);
  data.content = std::move(other.content);
  return data;
}

}  // namespace fibra
