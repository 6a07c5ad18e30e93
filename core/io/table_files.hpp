#pragma once

#include <filesystem>

#include "fibra/records/table.hpp"

/// Tables for other programs. Numbers have all their digits, and no text can run as a formula.
namespace fibra {

/// Throws unless the name is that of a .csv or .tsv file, which may be gzipped.
void checkTableFile(const std::filesystem::path& path);
/// All its rows, as they are to be read, under the columns' keys.
void writeTable(const Table& table, const std::filesystem::path& path, const Job& job = {});
/// The lines of such a file, with the rows as they stand.
std::string tableText(const Table& table, char separator = ',');
/// `tableText` as a file's bytes.
std::string tableCsv(const Table& table);

}  // namespace fibra
