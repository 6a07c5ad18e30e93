#pragma once

#include <functional>
#include <string>

#include "fibra/project/project.hpp"

/// The JSON text that holds all of a project but its bulk data.
namespace fibra {

std::string printManifest(const Project& project);

/// `contentOf` gives each item its bulk data, and the others its timeline and a sweep's models.
Project parseManifest(
    const std::string& manifest,
    const std::function<std::shared_ptr<const ItemContent>(ItemId)>& contentOf,
    const std::function<std::shared_ptr<const TimelineContent>(ItemId)>& timelineOf = {},
    const std::function<std::shared_ptr<const SweepContent>(ItemId)>& sweepOf = {});

}  // namespace fibra
