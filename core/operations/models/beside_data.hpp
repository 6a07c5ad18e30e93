#pragma once

#include "fibra/models/residuals.hpp"
#include "fibra/operations/operation.hpp"

namespace fibra {

/// The model as a result of `data`: with its labels and mode names, and the fit to it. Rows are
/// matched by label. Throws unless the modes without labels have the same lengths.
Item besideData(const Item& model, const Item& data, const Job& job = {});

/// With the loss that it was fitted by, and what that took the data's absent cells for.
FittedModel fittedModel(const Item& model, const Item& data);

/// The first input of an operation on a model.
Input modelInput();
/// `--data`, for a model that is not in a project beneath its data.
Input dataBesideModel();
/// That input, or else the data that the call's model lies beneath. Null if there is neither.
const Item* findDataOfModel(const Call& call);
/// Throws `UsageError` if there is none.
const Item& dataOfModel(const Call& call);

}  // namespace fibra
