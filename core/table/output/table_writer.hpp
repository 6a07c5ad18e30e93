#pragma once

#include <filesystem>

#include "fibra/records/table.hpp"

namespace fibra {

/// Throws unless the name ends in .csv or .tsv, either with or without .gz, or in .xlsx or
/// .parquet.
void checkTableFile(const std::filesystem::path& path);
/// All its rows, as they are to be read, under the columns' keys.
void writeTable(const Table& table, const std::filesystem::path& path, const Job& job = {});

/// A sheet for each table, named after its caption. Labels that are all ISO dates become dates.
void writeWorkbook(std::span<const Table> sheets, const std::filesystem::path& path,
                   const Job& job = {});

}  // namespace fibra
