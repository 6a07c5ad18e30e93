#pragma once

#include <filesystem>

#include "fibra/operations/operation.hpp"

namespace fibra {

struct OutputFormat {
  std::string label;      ///< "SciPy or pydata/sparse"
  std::string extension;  ///< ".npz"
};

/// Those for a kind of model, or with null for data of that order. The project file is not among
/// them.
std::vector<OutputFormat> outputFormats(const ModelKind* kind, std::size_t order = 1);
/// Of the format that suits the item best and opens again in Fibra.
std::string_view usualExtension(const Item& item);

using ItemWriter = std::vector<std::string> (*)(const Item&, const std::filesystem::path&,
                                                const Job&);
/// The one that the file's name picks. Throws `UsageError` if there is none.
ItemWriter writerFor(const std::filesystem::path& path, const ModelKind* kind);

/// Whether the extension is that of a project.
bool namesProject(const std::filesystem::path& path);

/// Throws unless the file is a project or has a writer, and can be written, so that a long run is
/// not made in vain.
void checkOutput(const std::filesystem::path& path, const ModelKind* kind);

/// Writes the item, and returns warnings about what the format could not hold. A project keeps the
/// items that it has, and also gets the origins and the `steps` between them and the item. Throws
/// `UnknownCellsLost` before it writes a file that would make zeros of unknown cells.
std::vector<std::string> exportItem(const Item& item, const std::filesystem::path& path,
                                    const Origins& origins = {}, const Job& job = {},
                                    std::span<const Item> steps = {});

/// Gives the project's copy of the item its attributes, or adds it. A new project starts as
/// `source`, if there is one, so that it also has the item's models.
std::vector<std::string> exportAmended(const Item& item, const Project* source,
                                       const std::filesystem::path& path, const Job& job = {});

/// Hands each item to `add`, with the ids that the earlier ones were given. `outside` gives those
/// of any others.
std::vector<ItemId> addTree(std::span<const Item> tree, const std::function<ItemId(Item)>& add,
                            const std::function<ItemId(ItemId)>& outside);

/// Adds an item of `source` to a project, with all that it was made from.
std::vector<std::string> exportChain(const Item& item, const Project& source,
                                     const std::filesystem::path& path, const Job& job = {});

/// Adds the tree to a project, with the items of `source` that it was made from.
std::vector<std::string> exportTree(std::span<const Item> tree, const Project& source,
                                    const std::filesystem::path& path, const Job& job = {});

/// What an item was made from, as far as its project still has that.
Origins originsIn(const Project& project, const Item& item);

}  // namespace fibra
