#include "fibra/project/card_records.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "fibra/base/error_text.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/project/record_json.hpp"

namespace fibra {

std::vector<CardRecord> readCardRecords(const std::filesystem::path& file) {
  std::vector<CardRecord> records;
  failureOf([&] {
    for (const nlohmann::json& card : nlohmann::json::parse(std::ifstream(file))) {
      const auto record = fromJson<CardRecord>(card);
      const std::optional<Ceilings>& most = record.ceilings;
      if (most && std::min({most->bytesPerSecond, most->doubleFlops, most->singleFlops,
                            most->linkBytesPerSecond}) <= 0)
        continue;
      records.push_back(record);
    }
  });
  return records;
}

void writeCardRecords(const std::filesystem::path& file, const std::vector<CardRecord>& records) {
  nlohmann::json cards = nlohmann::json::array();
  for (const CardRecord& record : records) cards.push_back(toJson(record));
  failureOf([&] {
    std::filesystem::create_directories(file.parent_path());
    replaceFile(file,
                [&](const auto& sibling) { std::ofstream(sibling) << cards.dump(2) << '\n'; });
  });
}

}  // namespace fibra
