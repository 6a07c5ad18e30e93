#pragma once

#include <functional>

#include "fibra/base/job.hpp"
#include "fibra/table/cells/coding.hpp"

namespace fibra::table {

/// Takes the batches one at a time and in the file's order. Returns whether it wants more.
using BatchSink = std::function<bool(const CodedBatch& coded, Batch& batch, double fractionRead)>;

/// One thread reads `source`, all code batches, and `sink` takes them. `columns` holds at least the
/// file's wanted ones. Returns whether the source was read to its end.
bool streamFile(Source& source, const Plan& plan, const Plan::File& file,
                std::span<const std::size_t> columns, const BatchSink& sink);

/// Runs `read`, which streams the plan's files. Each time that a cell is ambiguous and the rest of
/// its column decides, it runs it again.
void readSettled(Plan& plan, const Job& job, const std::function<void()>& read);

}  // namespace fibra::table
