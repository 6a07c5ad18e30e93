#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "fibra/project/item.hpp"

namespace fibra::cli {

using Json = nlohmann::ordered_json;

/// A command's result, for scripts and for people.
struct Report {
  Json json = Json::object();
  std::vector<std::pair<std::string, std::string>> rows;
  std::vector<std::string> warnings;

  void warn(const std::vector<std::string>& more);
  void describe(const Item& item);

  /// Warnings go to stderr, and the object or the rows to stdout.
  void print(bool asJson) const;
};

/// The parts of `describe`.
void describeModes(Report& report, const Modes& modes);
/// Follows the row of the device, if there is one.
void describeReason(Report& report, const DeviceReason& reason);
void describeModel(Report& report, const Item& item);

}  // namespace fibra::cli
