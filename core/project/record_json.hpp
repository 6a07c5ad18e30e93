#pragma once

#include <nlohmann/json_fwd.hpp>

/// Recipes and the records of runs, as the manifest and the command line have them.
namespace fibra {

/// record_json.cpp lists the types that these two take.
template <class Record>
nlohmann::json toJson(const Record& record);
/// Throws for a key that is missing, or a value that no record can have.
template <class Record>
Record fromJson(const nlohmann::json& json);

}  // namespace fibra
