#include "fibra/io/labels/label_files.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/io/binary/stored_array.hpp"
#include "fibra/io/text/text_input.hpp"
#include "fibra/io/text/text_output.hpp"
#include "fibra/io/text/unicode.hpp"

namespace fibra::io {
namespace {

namespace fs = std::filesystem;

struct LabelFile {
  fs::path path;
  std::size_t mode = 0;  ///< From 1.
  std::string name;
};

std::string ownPrefix(const fs::path& file) { return file.filename().string() + "."; }

std::vector<LabelFile> findLabelFiles(const fs::path& file, const std::string& prefix) {
  const std::string start = prefix + "mode-";
  std::vector<LabelFile> found;
  std::error_code unlisted;
  for (const auto& entry :
       fs::directory_iterator(fs::absolute(file, unlisted).parent_path(), unlisted)) {
    const fs::path plain =
        entry.path().extension() == ".gz" ? entry.path().stem() : entry.path().filename();
    const std::string stem = plain.stem().string();
    if (plain.extension() != ".map" || !stem.starts_with(start)) continue;
    LabelFile label{.path = file.parent_path() / entry.path().filename(), .name = {}};
    const auto [rest, status] =
        std::from_chars(stem.data() + start.size(), stem.data() + stem.size(), label.mode);
    if (status != std::errc() || (*rest != '\0' && *rest != '-')) continue;
    if (*rest == '-') label.name = rest + 1;
    found.push_back(std::move(label));
  }
  std::ranges::sort(found, {}, &LabelFile::path);
  return found;
}

/// An empty file, which keeps the labels of other data in the folder from being taken.
fs::path unlabelledMark(const fs::path& file) { return file.string() + ".unlabelled"; }

std::vector<fs::path> pathsOf(const std::vector<LabelFile>& files) {
  std::vector<fs::path> paths(files.size());
  std::ranges::transform(files, paths.begin(), &LabelFile::path);
  return paths;
}

std::vector<LabelFile> labelFilesOf(const fs::path& file) {
  if (std::error_code unreachable; fs::exists(unlabelledMark(file), unreachable))
    return findLabelFiles(file, ownPrefix(file));
  const std::string twinPrefix =
      file.extension() == ".gz" ? ownPrefix(file.stem()) : ownPrefix(file) + "gz.";
  for (const std::string& prefix : {ownPrefix(file), twinPrefix, std::string()}) {
    if (auto found = findLabelFiles(file, prefix); !found.empty()) return found;
  }
  return {};
}

std::vector<std::string> readLabels(const LabelFile& file, Index length, bool mayBeLonger) {
  TextInput input(file.path);
  std::vector<std::string> labels;
  while (auto line = input.nextLine()) {
    std::string& text = line->text;
    text.erase(text.find_last_not_of(" \t") + 1);
    text.erase(0, text.find_first_not_of(" \t"));
    if (text.size() > kLongestLabel)
      input.fail(line->number, "a label can be at most 4,096 bytes long.");
    if (!isUtf8(text)) input.fail(line->number, "this is not UTF-8 text. Save the file as UTF-8.");
    labels.push_back(std::move(text));
  }
  while (labels.size() > length && labels.back().empty()) labels.pop_back();
  // Beside a file that Fibra wrote, a label too many is that of an empty slice.
  const bool mayHaveHeading = !mayBeLonger || file.path.filename().string().starts_with("mode-");
  if (mayHaveHeading && labels.size() == length + std::size_t{1} && !file.name.empty() &&
      lowerCase(labels.front()) == lowerCase(file.name))
    labels.erase(labels.begin());
  if (labels.size() < length || (labels.size() > length && !mayBeLonger)) {
    input.fail(0, formatted("it has {}, but mode {} has {}.",
                            formatCount(labels.size(), "label", "labels"), file.mode,
                            formatCount(length, "index", "indices")));
  }
  return labels;
}

std::string asLine(std::string_view label) {
  std::string line(trimmed(label));
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r' || c == '\0'; }, ' ');
  return line;
}

}  // namespace

std::vector<fs::path> labelFilesFor(const fs::path& file) { return pathsOf(labelFilesOf(file)); }

std::vector<fs::path> ownLabelFiles(const fs::path& file) {
  return pathsOf(findLabelFiles(file, ownPrefix(file)));
}

std::string setAside(const fs::path& file, std::string_view reason) {
  fs::rename(file, file.string() + ".unused");
  return formatted("{0} {1}, and is now {0}.unused.", file.string(), reason);
}

std::vector<std::string> readLabelFile(const fs::path& file, std::size_t position, Index length) {
  return readLabels({file, position + 1, {}}, length, false);
}

Modes labelledModes(const fs::path& file, const Shape& shape, bool inferred,
                    std::vector<std::string>& warnings) {
  // One list that does not fit suggests that all belong to other data, so none is used.
  Modes modes = unlabelledModes(shape);
  try {
    for (const LabelFile& labels : labelFilesOf(file)) {
      if (labels.mode < 1 || labels.mode > shape.size()) {
        throw Error(formatted("{}: the data has no mode {}.", labels.path.string(), labels.mode));
      }
      Mode& mode = modes[labels.mode - 1];
      auto list = readLabels(labels, shape[labels.mode - 1], inferred);
      if (mode.labels && *mode.labels != list) {
        throw Error(formatted("{}: another file also names the indices of mode {}.",
                              labels.path.string(), labels.mode));
      }
      mode.length = static_cast<Index>(list.size());
      mode.name = labels.name;
      mode.labels = std::make_shared<const std::vector<std::string>>(std::move(list));
    }
  } catch (const Error& error) {
    warnings.push_back(formatted("The label files were not used. {}", error.what()));
    return unlabelledModes(shape);
  }
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (modes[n].length > shape[n]) {
      warnings.push_back(
          formatted("The entries of {} end at index {}; its labels give it {} indices.{}",
                    modes[n].title(n), formatCount(shape[n]), formatCount(modes[n].length),
                    modes[n].length == shape[n] + 1
                        ? " If the label file starts with a heading, remove that line."
                        : ""));
    }
  }
  return modes;
}

std::vector<std::string> writeWithLabels(const TextFile& data, const Modes& modes, const Job& job,
                                         std::span<const TextFile> companions) {
  const std::string prefix = ownPrefix(data.path);
  std::vector<TextFile> files{data};
  std::vector<std::string> warnings;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (!modes[n].labels) continue;
    if (std::ranges::any_of(*modes[n].labels,
                            [](const auto& label) { return asLine(label) != label; })) {
      warnings.push_back(
          formatted("Label files hold no line breaks, or spaces around a label: those in {} were "
                    "left out. .npz, .mat and .h5 keep them.",
                    modes[n].title(n)));
    }
    std::string name = modes[n].name;
    std::ranges::replace_if(name, [](char c) { return !platform::fitsInFileName(c); }, '_');
    files.push_back({data.path.parent_path() / formatted("{}mode-{}{}{}.map", prefix, n + 1,
                                                         name.empty() ? "" : "-", name),
                     [&labels = *modes[n].labels](TextOutput& output) {
                       output.writeLines(labels.size(), [&](std::size_t index, std::string& text) {
                         text += asLine(labels[index]);
                       });
                     }});
  }
  const bool labelled = files.size() > 1;
  files.insert(files.end(), companions.begin(), companions.end());
  writeTexts(files, job);

  for (const LabelFile& old : findLabelFiles(data.path, prefix)) {
    if (std::ranges::find(files, old.path, &TextFile::path) != files.end()) continue;
    warnings.push_back(setAside(old.path, "does not label this data"));
  }
  if (!labelled && !labelFilesOf(data.path).empty())
    writeTexts(std::array{TextFile{unlabelledMark(data.path), [](TextOutput&) {}}}, {});
  return warnings;
}

}  // namespace fibra::io
