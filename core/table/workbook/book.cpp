#include "fibra/table/workbook/book.hpp"

#include <utf8proc.h>
#include <array>
#include <charconv>
#include <fstream>
#include <functional>
#include <map>

#include "fibra/base/format.hpp"

namespace fibra::table {
namespace {

constexpr std::uint64_t kMostIndexBytes = 64 << 20;
constexpr std::uint64_t kMostTextBytes = 1 << 30;

/// Hands on the start of each element.
class Elements final : public XmlMember {
 public:
  using Visit = std::function<void(std::string_view element, Attributes attributes)>;

  Elements(const Archive& archive, const std::string& name, Visit visit,
           std::uint64_t mostBytes = kMostIndexBytes)
      : XmlMember(archive, name, mostBytes), visit_(std::move(visit)) {}

 private:
  void open(std::string_view element, Attributes attributes) override {
    visit_(element, attributes);
  }

  Visit visit_;
};

class SharedTexts final : public XmlMember {
 public:
  using XmlMember::XmlMember;
  std::vector<std::string> texts;

 private:
  void open(std::string_view element, Attributes /*attributes*/) override {
    if (element == "si") text_.clear();
    phonetic_ = phonetic_ || element == "rPh";
    if (element == "t" && !phonetic_) collect(text_);
  }
  void close(std::string_view element) override {
    phonetic_ = phonetic_ && element != "rPh";
    if (element == "si") texts.push_back(withoutXmlEscapes(text_));
  }

  std::string text_;
  bool phonetic_ = false;  ///< Within a hint on how to say the text.
};

/// By the letters of its first section that are not in quotes, escaped or in brackets.
CellStyle styleOfCode(std::string_view code) {
  std::string letters;
  for (std::size_t k = 0; k < code.size() && code[k] != ';'; ++k) {
    if (code[k] == '"' || code[k] == '[') {
      const std::size_t end = std::min(code.find(code[k] == '"' ? '"' : ']', k + 1), code.size());
      if (code[k] == '[' && end > k + 1 && code.find_first_not_of("hmsHMS", k + 1) == end)
        return CellStyle::Duration;
      k = end;
    } else if (code[k] == '\\' || code[k] == '_' || code[k] == '*') {
      ++k;
    } else {
      letters += code[k];
    }
  }
  letters = lowerCase(letters);
  const auto has = [&](const char* any) { return letters.find_first_of(any) != std::string::npos; };
  if (has("yd")) return has("hs") ? CellStyle::DateAndClock : CellStyle::Date;
  return has("hs") ? CellStyle::Clock : has("m") ? CellStyle::Date : CellStyle::Number;
}

/// Those from 27 to 36 and from 50 to 58 are East Asia's.
CellStyle builtInStyle(int number) {
  const auto within = [number](int low, int high) { return number >= low && number <= high; };
  if (number == 22) return CellStyle::DateAndClock;
  if (number == 46) return CellStyle::Duration;
  if (within(18, 21) || within(32, 33) || within(45, 47)) return CellStyle::Clock;
  return within(14, 17) || within(27, 36) || within(50, 58) ? CellStyle::Date : CellStyle::Number;
}

}  // namespace

bool Book::isOne(const std::filesystem::path& path) {
  std::string start(4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "PK\3\4";
}

Book::Book(const std::filesystem::path& path) : archive_(path) {
  if (!archive_.has("xl/workbook.xml")) {
    archive_.fail(
        archive_.has("content.xml") || archive_.has("xl/workbook.bin")
            ? "Fibra does not import this kind of workbook. Save it as .xlsx."
            : "it is a ZIP archive, and no workbook. Unpack it, and import what it holds.");
  }
  std::map<std::string, std::string, std::less<>> sheetMembers;
  Elements(archive_, "xl/_rels/workbook.xml.rels",
           [&](std::string_view /*element*/, Attributes link) {
             const std::string target(link["Target"]);
             const std::string member = target.starts_with('/') ? target.substr(1) : "xl/" + target;
             if (link["Type"].ends_with("/worksheet"))
               sheetMembers[std::string(link["Id"])] = member;
             if (link["Type"].ends_with("/sharedStrings")) textsMember_ = member;
             if (link["Type"].ends_with("/styles")) stylesMember_ = member;
           })
      .finish();
  Elements(archive_, "xl/workbook.xml", [&](std::string_view element, Attributes attributes) {
    if (element == "workbookPr" && !attributes["date1904"].empty())
      from1904_ = attributes["date1904"] == "1" || attributes["date1904"] == "true";
    const auto member = sheetMembers.find(attributes["id"]);
    if (element == "sheet" && member != sheetMembers.end() && !attributes["name"].empty())
      sheets_.push_back({std::string(attributes["name"]), member->second,
                         attributes["state"].ends_with("idden")});
  }).finish();
}

bool Book::isEmpty(const Sheet& sheet) const {
  bool empty = true;
  Elements cells(
      archive_, sheet.member,
      [&](std::string_view element, Attributes /*attributes*/) {
        empty = empty && element != "v" && element != "is";
      },
      kMostSheetBytes);
  while (empty && cells.advance()) {
  }
  return empty;
}

std::vector<std::string> Book::sharedTexts() const {
  if (!archive_.has(textsMember_)) return {};
  SharedTexts member(archive_, textsMember_, kMostTextBytes);
  member.finish();
  return std::move(member.texts);
}

std::vector<CellStyle> Book::styles() const {
  std::vector<CellStyle> styles;
  if (!archive_.has(stylesMember_)) return styles;
  std::map<int, CellStyle> own;
  bool ofCells = false;
  Elements(archive_, stylesMember_, [&](std::string_view element, Attributes attributes) {
    const std::string_view text = attributes["numFmtId"];
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    if (element == "numFmt") own.try_emplace(number, styleOfCode(attributes["formatCode"]));
    if (element.ends_with("Xfs")) ofCells = element == "cellXfs";
    if (element == "xf" && ofCells)
      styles.push_back(own.contains(number) ? own[number] : builtInStyle(number));
  }).finish();
  return styles;
}

std::string withoutXmlEscapes(std::string text) {
  constexpr std::size_t kLength = 7;
  for (std::size_t at = 0;
       (at = text.find("_x", at)) != std::string::npos && at + kLength <= text.size(); ++at) {
    std::uint16_t code = 0;
    if (text[at + kLength - 1] != '_' ||
        std::from_chars(&text[at + 2], &text[at + kLength - 1], code, 16).ptr !=
            &text[at + kLength - 1])
      continue;
    std::array<utf8proc_uint8_t, 4> bytes{};
    text.replace(at, kLength, reinterpret_cast<const char*>(bytes.data()),
                 utf8proc_encode_char(code, bytes.data()));
  }
  return text;
}

}  // namespace fibra::table
