#pragma once

#include "fibra/operations/parameter.hpp"
#include "fibra/project/item.hpp"

namespace fibra {

/// `absent`, for an operation that otherwise follows each data set.
Parameter absentParameter();

/// The data set with that meaning for its cells without an entry.
Item withAbsentCells(const Item& data, bool unknown, const Job& job = {});
/// With the meaning that the `absent` argument gives them, if it is set.
Item withAbsentAsAsked(const Item& data, const Arguments& arguments, const Job& job);

/// With every cell stored, and NaN in the unknown ones. Nothing if that would be far larger.
std::optional<Item> withNanForUnknown(const Item& data, const Job& job);
/// The reverse, for data with every cell stored.
Item withUnknownForNan(const Item& data);

/// A data set with another tensor, which stands for it within an operation.
Item withTensor(Item data, TensorPtr tensor);

}  // namespace fibra
