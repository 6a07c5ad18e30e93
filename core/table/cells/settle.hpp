#pragma once

#include "fibra/base/job.hpp"
#include "fibra/table/plan.hpp"

namespace fibra::table {

/// Narrows a column's conventions in one matter, by reading each file as far as a cell that
/// decides it, such as 13/04/2020. A file that has none follows the others, and then custom.
void settle(Plan& plan, std::size_t use, Matter matter, const Job& job);

}  // namespace fibra::table
