#pragma once

#include <functional>
#include <string>

#include "fibra/project/project.hpp"

/// The JSON text that holds all of a project but its bulk data.
namespace fibra {
namespace io {
class Hdf5File;
}

std::string printManifest(const Project& project);

/// `file` holds the items' bulk data, which is read when it is needed.
Project parseManifest(const std::string& manifest, const std::shared_ptr<const io::Hdf5File>& file);

/// Where a kind of bulk data lies: "/timelines/7".
std::string groupOf(std::string_view kind, ItemId id);

}  // namespace fibra
