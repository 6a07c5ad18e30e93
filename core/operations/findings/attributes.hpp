#pragma once

#include "fibra/operations/operation.hpp"

namespace fibra {

/// Those of the first item's labels: its own, and those of the items that it lies beneath, matched
/// by label. Modes with the same labels have the same attributes.
ModeAttributes inheritedAttributes(std::span<const Item> lineage);
/// Also those of the calendar.
ModeAttributes attributesOf(std::span<const Item> lineage, const Modes& modes);
/// Of a call's first input, which has those of its `--data` too.
ModeAttributes attributesOf(const Call& call, const Modes& modes);

/// For an item that is to leave its project: with all its attributes as its own.
Item withInheritedAttributes(Item item, const Project& project);

/// Throws, with those that there are, if the mode has none of that name.
AttributePtr attributeNamed(const ModeAttributes& attributes, const Modes& modes, std::size_t mode,
                            const std::string& name);

/// An outcome in which the call's first input, or a model's data, has gained these attributes.
Outcome annotated(const Call& call, const ModeAttributes& attributes);

Operation annotateOperation();

}  // namespace fibra
