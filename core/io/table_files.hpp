#pragma once

#include <filesystem>

#include "fibra/records/table.hpp"

/// Tables for other programs. Numbers have all their digits, and no text can run as a formula.
namespace fibra {

/// All its rows, as they are to be read, under the columns' keys.
void writeTableText(const Table& table, const std::filesystem::path& path, char separator,
                    const Job& job = {});
/// The lines of such a file, with the rows as they stand.
std::string tableText(const Table& table, char separator = ',');
/// `tableText` as a file's bytes.
std::string tableCsv(const Table& table);

}  // namespace fibra
