#pragma once

#include "fibra/distributed/source.hpp"
#include "fibra/io/hdf5/file.hpp"
#include "fibra/operations/cluster/job_folder.hpp"

/// A job's operands and its result, read and written a stretch at a time.
namespace fibra::mpi {

distributed::Source sourceOf(const JobOperand& operand);
Modes modesOf(const JobOperand& operand);

/// The project that the first process leaves in the job's folder.
class ResultFile {
 public:
  explicit ResultFile(const std::filesystem::path& folder);

  /// For a product. It refers to this object.
  distributed::Sink sinkFor(const Modes& modes, bool dense, bool keepsValues);
  /// Of what the sink has taken.
  const Statistics& statistics() const { return statistics_; }
  /// An item without content is the product.
  void finish(Item item, const distributed::Record& record, const DeviceReason& reason);

 private:
  io::Hdf5File file_;
  Statistics statistics_;
};

}  // namespace fibra::mpi
