#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fibra/operations/operation.hpp"
#include "fibra/table/preview.hpp"

namespace fibra {

/// value, aggregate, absent, timezone and min-count; the modes that are no columns; and, advanced,
/// how the files are written and what becomes of doubtful rows.
Parameters importParameters();

struct ImportRequest {
  std::vector<std::filesystem::path> files;
  std::vector<table::ModeSpec> modes{};
  std::vector<table::Filter> filters{};
  Arguments arguments{};
  std::vector<std::string> attributes{};  ///< Each is MODE=COLUMN.

  bool operator==(const ImportRequest&) const = default;
};

/// Previewing, outlining and importing throw `NeedsChoice` where a file is ambiguous and one of the
/// parameters settles it.
table::Preview previewImport(const ImportRequest& request, const Job& job = {});

table::Spec specOf(const ImportRequest& request);

/// What the preview proposes beside its modes.
Arguments proposedArguments(const table::Preview& preview);

/// A data set named after the first file, with `Record::table` set.
Item runImport(const ImportRequest& request, const Job& job = {});

/// What an import would make.
struct ImportOutline {
  Modes modes;
  std::uint64_t entries = 0;
  TableRun run;
  std::vector<std::string> warnings;
  bool whole = true;  ///< False if rows were left unread, so that the sizes are lower bounds.
  std::optional<table::Absent> absent{};  ///< Unset while the unread rows may decide it.
};

/// With `rowLimit`, it stops after about so many rows.
ImportOutline outlineImport(const ImportRequest& request, std::optional<std::uint64_t> rowLimit,
                            const Job& job = {});

Operation importOperation();

/// The recipe's lists are table, mode, share, undirected, filter and attribute, as on the command
/// line.
Recipe recipeOf(const ImportRequest& request);
/// The recipe of an imported item, with what the import made of its rows where the recipe leaves
/// that open, so that it runs again without a question.
Recipe recipeToRepeat(const Item& imported);
/// The reverse of `recipeOf`. Throws `UsageError`.
ImportRequest parseImport(const Recipe& recipe);

}  // namespace fibra
