#include "fibra/operations/absent_cells.hpp"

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
  return withTensor(data, withAbsentUnknown(data.loadTensor(job), unknown));
}

Item withAbsentAsAsked(const Item& data, const Arguments& arguments, const Job& job) {
  const auto absent = argument<std::string>(arguments, "absent");
  return absent ? withAbsentCells(data, absent == "unknown", job) : data;
}

Item withTensor(Item data, TensorPtr tensor) {
  Item other = makeDataItem({}, std::move(tensor), data.dataFacts()->report);
  data.shape = std::move(other.shape);
  data.facts = std::move(other.facts);
  data.content = std::move(other.content);
  return data;
}

}  // namespace fibra
