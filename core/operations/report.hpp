#pragma once

#include "fibra/project/item.hpp"

namespace fibra {

enum class Section {
  Main,     ///< What an item is, in lines that are short enough for a narrow panel.
  Detail,   ///< What the window has a view for.
  Origin,   ///< How it was made, with the arguments that are worth a look.
  Options,  ///< All its arguments, for a report that must be complete.
};

/// One thing that is said of an item or a run: to scripts, to people, or to both.
struct Fact {
  std::string key;
  std::string json;  ///< The key's value.
  std::string label;
  std::string text;  ///< Empty for a fact that people are spared.
  Section section = Section::Main;
};

/// The side panel, the terminal, the JSON and the web page all show one of these.
struct Report {
  std::vector<Fact> facts;
  std::vector<std::string> warnings;

  /// Leaves out those that it has.
  void warn(const std::vector<std::string>& more);
  /// The other's values take the place of its own under the same keys.
  void append(const Report& other);
};

/// A key of the JSON, for the reference.
struct Key {
  const char* name;  ///< Or several, parted by ", ".
  const char* meaning;
};

/// All that is known of an item without its bulk data.
Report describe(const Item& item);
/// An item's modes, which may have to be read from its file.
Report describeModes(const Item& item);
/// The keys that these two give, and the others that are no one operation's own.
std::span<const Key> sharedKeys();
/// One short line: "365×24 · 8,760 entries".
std::string summaryLine(const Item& item);

}  // namespace fibra
