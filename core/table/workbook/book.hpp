#pragma once

#include <vector>

#include "fibra/table/workbook/xml_member.hpp"

namespace fibra::table {

inline constexpr std::size_t kMostSheetRows = 1 << 20;
inline constexpr std::size_t kMostSheetColumns = 1 << 14;
inline constexpr std::uint64_t kMostSheetBytes = std::uint64_t{4} << 30;

/// What a cell's format makes of a number.
enum class CellStyle : std::uint8_t { Number, Date, DateAndClock, Clock, Duration };

/// An .xlsx workbook, but for its cells.
class Book {
 public:
  struct Sheet {
    std::string name;
    std::string member;
    bool hidden = false;
  };

  /// Whether the file is a ZIP archive. One that is no workbook is refused when it is opened.
  static bool isOne(const std::filesystem::path& path);
  explicit Book(const std::filesystem::path& path);

  const Archive& archive() const { return archive_; }
  const std::vector<Sheet>& sheets() const { return sheets_; }
  bool countsFrom1904() const { return from1904_; }
  bool isEmpty(const Sheet& sheet) const;
  std::vector<std::string> sharedTexts() const;
  std::vector<CellStyle> styles() const;

 private:
  Archive archive_;
  std::vector<Sheet> sheets_;
  std::string textsMember_;
  std::string stylesMember_;
  bool from1904_ = false;
};

/// With each _x000D_ as the character that it stands for.
std::string withoutXmlEscapes(std::string text);

}  // namespace fibra::table
