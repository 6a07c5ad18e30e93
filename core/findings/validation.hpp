#pragma once

#include <optional>

#include "fibra/models/cp_model.hpp"
#include "fibra/records/table.hpp"
#include "fibra/records/validation.hpp"
#include "fibra/tensor/attribute.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// Fits a part of the data as the model was fitted, from `start` if there is one. `number` counts
/// the parts from 0 to `count`.
using FitPart = std::function<CpPtr(const TensorPtr& part, const CpPtr& start, std::size_t number,
                                    std::size_t count)>;

/// Two sets of a mode's indices, each rising.
struct Split {
  std::string title;
  std::array<std::vector<Index>, 2> halves{};
};

/// AB against CD, AC against BD and AD against BC. The indices are dealt to the quarters in turn,
/// after a shuffle if there is a `seed`.
std::vector<Split> quarterSplits(Index length, std::optional<std::uint64_t> seed = {});
/// Groups stay whole. Two or three are each set against the rest, and more are dealt to quarters.
std::vector<Split> groupSplits(const Attribute& attribute);

/// Fits both halves of each split, and pairs their components with the model's.
std::vector<Loadings> fitHalves(const CpModel& model, const SparseTensor& data, std::size_t mode,
                                std::span<const Split> splits, const FitPart& fit);

/// The middle 95% of the loadings, over fits to slices that are drawn with replacement. A slice
/// that is drawn k times is scaled by k^`power`, which weighs its loss by k.
std::array<Loadings, 2> resampleBand(const CpModel& model, const SparseTensor& data,
                                     std::size_t mode, std::size_t resamples, double power,
                                     std::uint64_t seed, const FitPart& fit);

/// The lowest, over the splits, between the halves' loadings.
double halvesCosine(const Validation& validation, std::size_t component, std::size_t mode);
/// The components that fall below the limit in some mode.
std::vector<std::size_t> unsettledComponents(const Validation& validation);
/// Says plainly whether the data pins the model down.
std::string verdictOf(const Validation& validation);

/// A row for each component and other mode.
Table cosineTable(const ValidationPtr& validation, const Modes& modes);
/// A row for each loading of the other modes.
Table bandTable(const ValidationPtr& validation, const CpPtr& model);

}  // namespace fibra
