#include "fibra/operations/cluster/job_folder.hpp"

#include "fibra/base/formatted.hpp"
#include "fibra/io/hdf5/items.hpp"
#include "fibra/operations/operation.hpp"
#include "fibra/project/item_content.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

fs::path jobFile(const fs::path& folder) { return folder / "job.h5"; }

Texts readWords(const io::Hdf5File& file, const std::string& name) {
  return file.readStrings(name, file.rows(name));
}

/// File, group, entries and then the lengths.
Texts placed(io::Hdf5File& file, const std::string& group, const Operand& operand, const Job& job) {
  if (const auto* random = std::get_if<RandomOperand>(&operand)) {
    return {"", random->name(), std::to_string(std::uint64_t{random->rows} * random->columns),
            std::to_string(random->rows), std::to_string(random->columns)};
  }
  const Item& item = std::get<Item>(operand);
  const std::optional<StoredPlace> place = item.content->place();
  if (!place) item.content->store(item, file, group, job);
  Texts words{(place ? place->file : file.path()).string(), place ? place->group : group,
              std::to_string(item.dataFacts()->statistics.entries)};
  for (const Index length : item.shape) words.push_back(std::to_string(length));
  return words;
}

}  // namespace

void writeJob(const fs::path& folder, const ClusterJob& description,
              std::span<const Operand> operands, const Job& job) {
  io::Hdf5File file(jobFile(folder), io::Hdf5File::Access::Create);
  Texts words{description.operation, description.keepsResult ? "keep" : "drop"};
  for (const Parameter& parameter : operationFor(description.operation).parameters({})) {
    const auto given = description.arguments.find(parameter.name);
    if (given == description.arguments.end()) continue;
    words.insert(words.end(), {parameter.name, valueText(parameter, given->second)});
  }
  file.writeStrings("/words", words);
  for (std::size_t n = 0; n < operands.size(); ++n) {
    const Item* first = std::get_if<Item>(operands.data());
    const Item* item = std::get_if<Item>(&operands[n]);
    const bool repeated =
        n > 0 && first != nullptr && item != nullptr && item->content == first->content;
    if (!repeated) words = placed(file, formatted("/data_{}", n), operands[n], job);
    file.writeStrings(formatted("/operand_{}", n), words);
  }
  if (const CpPtr& start = description.start) {
    io::writeModelGroup(file, "/start", *start, job);
  }
  file.flush();
}

ClusterJob readJob(const fs::path& folder, bool withStart) {
  if (!fs::exists(jobFile(folder))) {
    throw Error(
        formatted("A process cannot see the job's folder, {}. Set FIBRA_SHARED_FOLDER to a folder "
                  "that all the computers share.",
                  folder.string()));
  }
  const io::Hdf5File file(jobFile(folder), io::Hdf5File::Access::Read);
  Texts words = readWords(file, "/words");
  ClusterJob description{words.at(0), {}, {}, {}, words.at(1) == "keep"};
  for (std::size_t k = 2; k + 1 < words.size(); k += 2) {
    for (const Parameter& parameter : operationFor(description.operation).parameters({})) {
      if (parameter.name == words[k])
        description.arguments[words[k]] = parseValue(parameter, words[k + 1]);
    }
  }
  for (std::string name; file.has(name = formatted("/operand_{}", description.operands.size()));) {
    words = readWords(file, name);
    JobOperand& operand = description.operands.emplace_back(words.at(0), words.at(1), Shape(),
                                                            std::stoull(words.at(2)));
    for (std::size_t k = 3; k < words.size(); ++k) operand.shape.push_back(std::stoul(words[k]));
  }
  if (withStart && file.has("/start")) {
    const Shape& shape = description.operands.at(0).shape;
    description.start = modelAs<CpModel>(io::readModelGroup(
        file, "/start", CpModel::kKind, shape, Shape(shape.size(), file.rows("/start/weights"))));
  }
  return description;
}

fs::path resultFile(const fs::path& folder) { return folder / "result.fibra"; }

fs::path hostsFile(const fs::path& folder) { return folder / "hosts"; }

fs::path failureFile(const fs::path& folder) { return folder / "failure"; }

void removeJobFolder(const fs::path& folder) {
  // A process that is being ended may still make the result in between.
  for (int attempt = 0; attempt < 3; ++attempt) {
    std::error_code failure;
    for (const fs::path& path :
         {jobFile(folder), hostsFile(folder), resultFile(folder), failureFile(folder), folder})
      fs::remove(path, failure);
    if (!failure) return;
  }
}

}  // namespace fibra
