#pragma once

#include <filesystem>
#include <vector>

/// Some formats lie in several files: labels, or the factors of a SPLATT model. Both lists hold
/// the file itself, and may name files that do not exist.
namespace fibra::io {

std::vector<std::filesystem::path> filesReadWith(const std::filesystem::path& file);
/// Those that writing it may replace or set aside.
std::vector<std::filesystem::path> filesReplacedWith(const std::filesystem::path& file);

}  // namespace fibra::io
