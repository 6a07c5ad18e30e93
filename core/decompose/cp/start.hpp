#pragma once

#include "fibra/compute/factor_set.hpp"
#include "fibra/decompose/method.hpp"

/// Where a CP fit begins, and the form in which it ends.
namespace fibra {

bool isFixed(const CpOptions& options, std::size_t mode);
/// Whether the start, counted from 0, takes all its factors from the starting model.
bool startsFromModel(const Modes& modes, const CpOptions& options, std::size_t start);

/// A random factor is drawn from this up to 1. A search gives every other start both signs.
double lowestRandom(const CpOptions& options, std::size_t start, std::size_t mode);
/// The seed of a random factor. The first start, and any start in a fixed mode, has
/// the starting model's factor instead, if that suits.
std::optional<std::uint64_t> seedOfFactor(const Modes& modes, const CpOptions& options,
                                          std::size_t start, std::size_t mode);
Matrix startingFactor(const Modes& modes, const CpOptions& options, std::size_t start,
                      std::size_t mode);

/// The starting model's. A component of weight 0 gets a little, as it could not grow from nothing.
std::vector<double> startingWeights(const CpOptions& options);

/// Gives the data and the starting model the same rows in the fixed modes: the data's, and then, if
/// absent cells are zero, those that only the model has. Leaves out the entries that the model
/// cannot reach.
void alignFixedModes(TensorPtr& tensor, CpOptions& options, std::vector<std::string>& warnings);
/// Drops the rows that this added.
void cutToModes(CpModel& model, const Modes& modes);

/// A model as a fitting holds it: for the tensor times `valueScale`, with columns of any size.
struct StoredModel {
  std::vector<double> weights;
  std::shared_ptr<FactorSet> factors;
  double valueScale = 1;
};

/// Columns of unit norm, or for Poisson CP of unit sum, and falling weights with `valueScale`
/// undone. Fixed factors are put back as they were given, and then the order stays. It uses up the
/// stored factors.
CpModel finishedModel(const StoredModel& stored, const Modes& modes, const CpOptions& options);

}  // namespace fibra
