#include <zip.h>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/output/table_writer.hpp"
#include "fibra/table/workbook/book.hpp"

namespace fibra {
namespace {

constexpr std::string_view kXmlStart = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
constexpr std::string_view kSheetSpace =
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
constexpr std::string_view kLinkSpace =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
constexpr std::string_view kPackageSpace = "http://schemas.openxmlformats.org/package/2006";
constexpr std::string_view kSheetType =
    "application/vnd.openxmlformats-officedocument.spreadsheetml";

/// XML cannot hold most control characters, for which workbooks have an escape of their own.
std::string xmlText(std::string_view text) {
  std::string escaped;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const auto c = static_cast<unsigned char>(text[k]);
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\r') {
      escaped += formatted("&#{};", int{c});
    } else if ((c < ' ' && c != '\t' && c != '\n') ||
               (text.substr(k).starts_with("_x") && k + 6 < text.size() && text[k + 6] == '_')) {
      escaped += formatted("_x{:04X}_", int{c});
    } else {
      escaped += text[k];
    }
  }
  return escaped;
}

/// A spreadsheet's number for 2020-03-04, with or without 10:15 or 10:15:30.
std::optional<double> spreadsheetDay(const std::string& label) {
  if ((label.size() != 10 && label.size() != 16 && label.size() != 19) || label[4] != '-' ||
      label[7] != '-' || label.find_first_not_of("0123456789-: ") != std::string::npos ||
      label < "1900-03")
    return std::nullopt;
  const table::TimeReadings time = table::timeReadings(label);
  const std::optional way = time.agreedWay(time.possible);
  return way ? std::optional(time.values[*way] / 86400 + 25569) : std::nullopt;
}

/// A sheet's XML, made as libzip asks for it.
class SheetStream {
 public:
  SheetStream(Table rows, const Job& job) : rows_(std::move(rows)), job_(job) {
    for (const Column& column : rows_.columns) {
      const auto isDate = [](const std::string& label) {
        return spreadsheetDay(label).has_value();
      };
      dated_.push_back(column.vocabulary && std::ranges::all_of(*column.vocabulary, isDate));
      const std::size_t number = dated_.size() - 1;
      letters_.push_back(
          (number < 702 ? "" : std::string(1, static_cast<char>('A' + (number - 702) / 676))) +
          (number < 26 ? "" : std::string(1, static_cast<char>('A' + (number - 26) / 26 % 26))) +
          static_cast<char>('A' + number % 26));
    }
    text_ = formatted(
        R"({}<worksheet xmlns="{}"><dimension ref="A1:{}{}"/><cols><col min="1" max="{}" width="20" customWidth="1"/></cols><sheetData><row r="1">)",
        kXmlStart, kSheetSpace, letters_.back(), rows_.rows + 1, letters_.size());
    for (std::size_t c = 0; c < letters_.size(); ++c)
      addText(letters_[c] + "1", rows_.columns[c].key);
    text_ += "</row>";
    // Without the size, libzip writes ZIP64's headers, which some spreadsheets refuse.
    const std::string start = text_;
    std::string scrap(1 << 16, ' ');
    while (const zip_int64_t count = read(scrap.data(), scrap.size())) size_ += count;
    text_ = start;
    next_ = 0;
  }

  static zip_int64_t serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    auto& stream = *static_cast<SheetStream*>(state);
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
    if (command == ZIP_SOURCE_STAT) {
      auto* facts = static_cast<zip_stat_t*>(data);
      facts->size = stream.size_;
      facts->valid |= ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    }
    if (command == ZIP_SOURCE_ERROR) {
      zip_error_t error;
      zip_error_init_with_code(&error, ZIP_ER_CANCELLED);
      return zip_error_to_data(&error, data, length);
    }
    try {
      return command == ZIP_SOURCE_READ ? stream.read(static_cast<char*>(data), length) : 0;
    } catch (...) {
      stream.failure = std::current_exception();
      return -1;
    }
  }

  std::exception_ptr failure;

 private:
  zip_int64_t read(char* bytes, std::size_t count) {
    job_.throwIfStopped();
    job_.report({"Writing", static_cast<double>(next_) / static_cast<double>(rows_.rows + 1)});
    for (; text_.size() < count && next_ <= rows_.rows; ++next_) {
      if (next_ < rows_.rows) addRow();
      if (next_ == rows_.rows) text_ += "</sheetData></worksheet>";
    }
    count = text_.copy(bytes, count);
    text_.erase(0, count);
    return static_cast<zip_int64_t>(count);
  }

  /// A text of this type is never a formula.
  void addText(const std::string& place, std::string_view text) {
    text_ += formatted(R"(<c r="{}" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>)",
                       place, xmlText(text));
  }

  void addRow() {
    const std::string number = std::to_string(next_ + 2);
    text_ += formatted(R"(<row r="{}">)", number);
    for (std::size_t c = 0; c < letters_.size(); ++c) {
      const Datum datum = rows_.columns[c].at(next_);
      const std::string place = letters_[c] + number;
      const auto* text = std::get_if<std::string>(&datum);
      const auto* value = std::get_if<double>(&datum);
      if (const auto day = text != nullptr && dated_[c] ? spreadsheetDay(*text) : std::nullopt) {
        text_ +=
            formatted(R"(<c r="{}" s="{}"><v>{}</v></c>)", place, text->size() == 10 ? 1 : 2, *day);
      } else if (text != nullptr && rows_.columns[c].type == Column::Type::Position) {
        text_ += formatted(R"(<c r="{}"><v>{}</v></c>)", place, *text);
      } else if (value != nullptr && std::isfinite(*value)) {
        text_ += formatted(R"(<c r="{}"><v>{}</v></c>)", place, *value);
      } else if (text != nullptr || value != nullptr) {
        addText(place, text != nullptr ? *text : formatted("{}", *value));
      }
    }
    text_ += "</row>";
  }

  Table rows_;
  const Job& job_;
  std::vector<bool> dated_;
  std::vector<std::string> letters_;
  std::string text_;
  std::size_t next_ = 0;
  std::uint64_t size_ = 0;
};

/// A name has up to 31 characters, none of them special, and is like no other.
std::string sheetName(std::string name, std::set<std::string>& taken) {
  constexpr std::size_t kMostBytes = 27;
  std::ranges::replace_if(
      name,
      [](char c) {
        return std::string_view("[]:*?/\\'").find(c) != std::string_view::npos ||
               (c >= 0 && c < ' ');
      },
      ' ');
  while (name.size() > kMostBytes || !table::composed(name)) name.pop_back();
  std::string unique = name.empty() ? "Sheet" : name;
  for (int number = 2; !taken.insert(table::folded(unique)).second; ++number)
    unique = formatted("{} {}", name, number);
  return unique;
}

/// By name, all members but the sheets.
std::vector<std::pair<std::string, std::string>> indexMembers(std::span<const Table> sheets) {
  std::string types;
  std::string names;
  std::string links;
  std::set<std::string> taken;
  for (std::size_t k = 1; k <= sheets.size(); ++k) {
    types += formatted(
        R"(<Override PartName="/xl/worksheets/sheet{}.xml" ContentType="{}.worksheet+xml"/>)", k,
        kSheetType);
    names += formatted(R"(<sheet name="{0}" sheetId="{1}" r:id="rId{1}"/>)",
                       xmlText(sheetName(sheets[k - 1].caption, taken)), k);
    links += formatted(
        R"(<Relationship Id="rId{0}" Type="{1}/worksheet" Target="worksheets/sheet{0}.xml"/>)", k,
        kLinkSpace);
  }
  return {
      {"[Content_Types].xml",
       formatted(
           R"({0}<Types xmlns="{1}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
           R"(<Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" ContentType="{2}.sheet.main+xml"/>)"
           R"(<Override PartName="/xl/styles.xml" ContentType="{2}.styles+xml"/>{3}</Types>)",
           kXmlStart, kPackageSpace, kSheetType, types)},
      {"_rels/.rels",
       formatted(
           R"({}<Relationships xmlns="{}/relationships"><Relationship Id="rId1" Type="{}/officeDocument" Target="xl/workbook.xml"/></Relationships>)",
           kXmlStart, kPackageSpace, kLinkSpace)},
      {"xl/workbook.xml",
       formatted(R"({}<workbook xmlns="{}" xmlns:r="{}"><sheets>{}</sheets></workbook>)", kXmlStart,
                 kSheetSpace, kLinkSpace, names)},
      {"xl/_rels/workbook.xml.rels",
       formatted(
           R"({}<Relationships xmlns="{}/relationships">{}<Relationship Id="rId0" Type="{}/styles" Target="styles.xml"/></Relationships>)",
           kXmlStart, kPackageSpace, links, kLinkSpace)},
      {"xl/styles.xml",
       formatted(
           R"({}<styleSheet xmlns="{}"><numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>)"
           R"(<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>)"
           R"(<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>)"
           R"(<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
           R"(<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>)"
           R"(<cellXfs count="3"><xf xfId="0"/><xf numFmtId="164" xfId="0" applyNumberFormat="1"/>)"
           R"(<xf numFmtId="165" xfId="0" applyNumberFormat="1"/></cellXfs>)"
           R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)",
           kXmlStart, kSheetSpace)}};
}

}  // namespace

void writeWorkbook(std::span<const Table> sheets, const std::filesystem::path& path,
                   const Job& job) {
  std::vector<SheetStream> streams;
  for (const Table& sheet : sheets) {
    if (sheet.rows >= table::kMostSheetRows || sheet.columns.size() > table::kMostSheetColumns) {
      throw Error(
          formatted("Cannot write {}: a sheet holds {} rows of {} columns, and this table has {} "
                    "of {}. Write it as .csv or .parquet.",
                    path.string(), formatCount(table::kMostSheetRows - 1),
                    formatCount(table::kMostSheetColumns), formatCount(sheet.rows),
                    formatCount(sheet.columns.size())));
    }
    streams.emplace_back(inReadingOrder(sheet, SIZE_MAX, job), job);
  }
  const auto members = indexMembers(sheets);
  replaceFile(path, [&](const std::filesystem::path& sibling) {
    std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
        zip_open(sibling.string().c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
    const auto check = [&](zip_int64_t status) {
      for (const SheetStream& stream : streams) {
        if (stream.failure) std::rethrow_exception(stream.failure);
      }
      if (status < 0)
        throw Error(formatted("Cannot write {}: {}.", path.string(),
                              archive ? zip_strerror(archive.get()) : "it cannot be made"));
      return status;
    };
    const auto add = [&](const std::string& name, zip_source_t* source) {
      check(zip_set_file_compression(archive.get(),
                                     check(zip_file_add(archive.get(), name.c_str(), source, 0)),
                                     ZIP_CM_DEFLATE, 3));
    };
    check(archive ? 0 : -1);
    for (const auto& [name, text] : members)
      add(name, zip_source_buffer(archive.get(), text.data(), text.size(), 0));
    for (std::size_t k = 0; k < streams.size(); ++k)
      add(formatted("xl/worksheets/sheet{}.xml", k + 1),
          zip_source_function(archive.get(), SheetStream::serve, &streams[k]));
    zip_t* const closing = archive.release();
    if (zip_close(closing) == 0) return;
    archive.reset(closing);
    check(-1);
  });
}

}  // namespace fibra
