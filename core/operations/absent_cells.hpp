#pragma once

#include "fibra/operations/parameter.hpp"
#include "fibra/project/item.hpp"

namespace fibra {

/// `absent`, for an operation that otherwise follows each data set.
Parameter absentParameter();

/// The data set, with the meaning that the `absent` argument gives its absent cells.
Item withAbsentAsAsked(const Item& data, const Arguments& arguments, const Job& job);

/// It stands for the same item in an operation, with another tensor.
Item withTensor(Item data, TensorPtr tensor);

}  // namespace fibra
