#include "fibra/table/workbook/xml_member.hpp"

#include <expat.h>
#include <zip.h>
#include <cstring>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

namespace fibra::table {
namespace {

constexpr int kXmlChunkBytes = 1 << 15;
constexpr std::size_t kLongestXmlText = 1 << 20;
constexpr std::size_t kDeepestElement = 100;
/// Real sheets shrink by up to about 100 times, and deflate can reach 1,000.
constexpr std::uint64_t kMostShrinking = 400;
constexpr std::uint64_t kHarmlessBytes = 16 << 20;

std::string_view withoutPrefix(const char* name) {
  const std::string_view whole = name;
  return whole.substr(whole.find(':') + 1);
}

}  // namespace

Archive::Archive(std::filesystem::path file) : path(std::move(file)) {
  zip_t* opened = zip_open(path.string().c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr)
    fail("the workbook or archive is damaged or cut short. Copy or save it again.");
  handle.reset(opened, zip_discard);
}

bool Archive::has(const std::string& member) const {
  return zip_name_locate(handle.get(), member.c_str(), ZIP_FL_NOCASE) >= 0;
}

void Archive::fail(std::string_view cause) const {
  throw Error(formatted("{}: {}", path.string(), cause));
}

std::string_view Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs; *pair != nullptr; pair += 2) {
    if (withoutPrefix(pair[0]) == name) return pair[1];
  }
  return {};
}

/// An exception must not pass through the parser.
template <class Step>
void XmlMember::guarded(void* self, Step step) {
  auto& member = *static_cast<XmlMember*>(self);
  if (member.failure_) return;
  try {
    step(member);
  } catch (...) {
    member.failure_ = std::current_exception();
    XML_StopParser(member.parser_.get(), XML_FALSE);
  }
}

XmlMember::XmlMember(Archive archive, std::string name, std::uint64_t mostBytes)
    : archive_(std::move(archive)),
      name_(std::move(name)),
      file_(zip_fopen(archive_.handle.get(), name_.c_str(), ZIP_FL_NOCASE), zip_fclose),
      parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
  zip_stat_t facts;
  if (!parser_) throw std::bad_alloc();
  if (!file_ || zip_stat(archive_.handle.get(), name_.c_str(), ZIP_FL_NOCASE, &facts) != 0)
    fail("is missing, or cannot be unpacked");
  size_ = facts.size;
  if (size_ > mostBytes || (size_ > kHarmlessBytes && size_ / kMostShrinking > facts.comp_size)) {
    archive_.fail(formatted(
        "its part {} unpacks from {} to {}. The limit is {}, and {} times its packed size.", name_,
        formatBytes(facts.comp_size), formatBytes(size_), formatBytes(mostBytes), kMostShrinking));
  }
  XML_SetUserData(parser_.get(), this);
  XML_SetElementHandler(
      parser_.get(),
      [](void* self, const char* element, const char** pairs) {
        guarded(self, [&](XmlMember& member) {
          if (++member.depth_ > kDeepestElement) member.fail("is nested too deeply");
          member.open(withoutPrefix(element), {pairs});
        });
      },
      [](void* self, const char* element) {
        guarded(self, [&](XmlMember& member) {
          --member.depth_;
          member.collected_ = nullptr;
          member.close(withoutPrefix(element));
        });
      });
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
    guarded(self, [&](XmlMember& member) {
      if (member.collected_ != nullptr &&
          member.collected_->append(text, size).size() > kLongestXmlText)
        member.fail("has a cell of over 1 MiB");
    });
  });
  XML_SetStartDoctypeDeclHandler(
      parser_.get(), [](void* self, const char*, const char*, const char*, int) {
        guarded(self, [](XmlMember& member) { member.fail("has a DOCTYPE"); });
      });
}

XmlMember::~XmlMember() = default;

void XmlMember::fail(std::string_view cause) const {
  archive_.fail(formatted("this workbook is damaged: its part {} {}.", name_, cause));
}

std::size_t XmlMember::readInto(void* bytes, std::size_t count) {
  const zip_int64_t got = zip_fread(file_.get(), bytes, count);
  read_ += got;
  if (got < 0 || read_ > size_) fail("cannot be unpacked");
  return got;
}

bool XmlMember::advance() {
  if (ended_) return false;
  void* buffer = XML_GetBuffer(parser_.get(), kXmlChunkBytes);
  if (buffer == nullptr) throw std::bad_alloc();
  const auto count = static_cast<int>(readInto(buffer, kXmlChunkBytes));
  ended_ = count == 0;
  const XML_Status status = XML_ParseBuffer(parser_.get(), count, static_cast<int>(ended_));
  if (failure_) std::rethrow_exception(failure_);
  if (status != XML_STATUS_OK)
    fail(formatted("is not XML ({})", XML_ErrorString(XML_GetErrorCode(parser_.get()))));
  return !ended_;
}

void XmlMember::finish() {
  while (advance()) {
  }
}

bool XmlMember::holds(std::string_view bytes) {
  std::string window(bytes.size() + kXmlChunkBytes, ' ');
  while (const std::size_t count = readInto(&window[bytes.size()], kXmlChunkBytes)) {
    if (std::string_view(window.data(), bytes.size() + count).find(bytes) != std::string_view::npos)
      return true;
    std::memmove(window.data(), &window[count], bytes.size());
  }
  return false;
}

}  // namespace fibra::table
