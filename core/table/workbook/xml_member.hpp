#pragma once

#include <exception>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming)
struct zip;
struct zip_file;
struct XML_ParserStruct;
// NOLINTEND(readability-identifier-naming)

namespace fibra::table {

/// A ZIP archive that is open for reading. Only one thread at a time may use it and its members.
struct Archive {
  explicit Archive(std::filesystem::path file);
  bool has(const std::string& member) const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::filesystem::path path;
  std::shared_ptr<zip> handle;
};

/// The attributes of an element, by their names without a prefix.
struct Attributes {
  const char** pairs;

  /// Empty if there is none.
  std::string_view operator[](std::string_view name) const;
};

/// Streams an XML member of an archive. Elements are named without their prefixes.
class XmlMember {
 public:
  XmlMember(Archive archive, std::string name, std::uint64_t mostBytes);
  virtual ~XmlMember();
  XmlMember(const XmlMember&) = delete;
  XmlMember& operator=(const XmlMember&) = delete;

  /// Parses some more. False at the end.
  bool advance();
  void finish();
  /// In place of parsing: whether these bytes occur.
  bool holds(std::string_view bytes);
  double fractionParsed() const {
    return static_cast<double>(read_) / static_cast<double>(size_ + 1);
  }

 protected:
  virtual void open(std::string_view /*element*/, Attributes /*attributes*/) {}
  virtual void close(std::string_view /*element*/) {}
  /// Until `close` of the present element, its characters are added to `text`.
  void collect(std::string& text) { collected_ = &text; }
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::size_t readInto(void* bytes, std::size_t count);
  template <class Step>
  static void guarded(void* self, Step step);

  Archive archive_;
  std::string name_;
  std::uint64_t size_ = 0;
  std::uint64_t read_ = 0;
  std::unique_ptr<zip_file, int (*)(zip_file*)> file_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  std::string* collected_ = nullptr;
  std::size_t depth_ = 0;
  std::exception_ptr failure_;
  bool ended_ = false;
};

}  // namespace fibra::table
