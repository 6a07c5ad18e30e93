#pragma once

#include "fibra/findings/unusual.hpp"
#include "fibra/operations/operation.hpp"

/// Setting a model's components against what one knows.
namespace fibra {

/// The required `--mode` of an operation on a model's slices.
Parameter sliceModeParameter(const char* help);
std::size_t sliceModeOf(const Call& call, const Modes& modes);

/// "Component 3", or its name, for each column of a mode's factor.
std::vector<std::string> componentTitles(const Item& model, std::size_t mode);

/// A model with the data that it describes, if that is at hand.
struct Described {
  Item model;
  std::optional<Item> data{};
};

/// The model that was applied to make this one, with its data.
std::optional<Described> appliedFrom(const Item& model, const Project& project);

/// Against the slices of `original` if only this mode was fitted anew, and else against each other.
Unusual findUnusual(const Described& judged, const std::optional<Described>& original,
                    std::size_t mode, const Job& job);

Operation scoresOperation();
Operation groupsOperation();
Operation neighboursOperation();
Operation clustersOperation();
Operation unusualOperation();
Operation validateOperation();
Operation bandsOperation();

}  // namespace fibra
