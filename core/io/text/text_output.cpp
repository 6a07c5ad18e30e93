#include "fibra/io/text/text_output.hpp"

#include <zlib.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <vector>

#include "fibra/base/parallel.hpp"
#include "fibra/base/replace_file.hpp"

namespace fibra::io {
namespace {

constexpr std::size_t kBlockLines = 1 << 12;

[[noreturn]] void throwLastError() { throw std::system_error(errno, std::generic_category()); }

}  // namespace

void TextOutput::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) throwLastError();
}

void TextOutput::writeLines(std::size_t count,
                            const std::function<void(std::size_t, std::string&)>& appendLine) {
  const std::size_t batchLines = kBlockLines * 4 * availableThreads();
  for (std::size_t first = 0; first < count; first += batchLines) {
    job_.throwIfStopped();
    job_.report({.activity = "Writing",
                 .fraction = static_cast<double>(first) / static_cast<double>(count)});
    std::vector<std::string> blocks(batchLines / kBlockLines);
    parallelBlocks(std::min(batchLines, count - first), kBlockLines,
                   [&](std::size_t begin, std::size_t end) {
                     std::string text;
                     for (std::size_t k = begin; k < end; ++k) {
                       appendLine(first + k, text);
                       text += '\n';
                     }
                     blocks[begin / kBlockLines] = std::move(text);
                   });
    for (const std::string& block : blocks) write(block);
  }
}

void writeTexts(std::span<const TextFile> files, const Job& job) {
  if (files.empty()) return;
  const auto& path = files.front().path;
  replaceFile(path, [&](const std::filesystem::path& sibling) {
    // T: transparent, that is, not compressed.
    std::unique_ptr<gzFile_s, decltype(&gzclose)> file(
        gzopen(sibling.string().c_str(), path.extension() == ".gz" ? "wb3" : "wbT"), gzclose);
    if (!file) throwLastError();
    TextOutput output(file.get(), job);
    files.front().write(output);
    if (gzclose(file.release()) != Z_OK) throwLastError();
    writeTexts(files.subspan(1), job);
  });
}

}  // namespace fibra::io
