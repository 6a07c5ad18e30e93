#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fibra/testing/program.hpp"
#include "fibra/testing/support.hpp"

namespace fibra::testing {

using Json = nlohmann::ordered_json;

inline const std::filesystem::path kBuild = FIBRA_BUILD;
inline const std::filesystem::path kCli = kBuild / "bin/fibra-cli-emulated";
inline const std::filesystem::path kCheck = kBuild / "bin/fibra-gpu-check-emulated";

inline QString text(const std::filesystem::path& path) {
  return QString::fromStdString(path.string());
}

/// `environment` is all that the program sees of one.
inline Ending run(const std::filesystem::path& program, const QStringList& arguments,
                  const QStringList& environment) {
  QProcess process;
  process.setEnvironment(environment + QStringList{"LC_ALL=C"});
  process.start(text(program), arguments);
  return finish(process, -1);
}

inline std::filesystem::path writeScript(const Scratch& scratch, std::string_view name,
                                         const std::string& body) {
  const std::filesystem::path path = scratch.write(name, "#!/bin/sh\n" + body + "\n");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

/// The rows that have all the keys and values of `pattern`.
inline Json matching(const Json& rows, const Json& pattern) {
  Json found = Json::array();
  for (const Json& row : rows) {
    bool same = true;
    for (const auto& item : pattern.items())
      same = same && row.contains(item.key()) && row[item.key()] == item.value();
    if (same) found.push_back(row);
  }
  return found;
}

inline int count(const Json& rows, const Json& pattern) { return matching(rows, pattern).size(); }

}  // namespace fibra::testing
