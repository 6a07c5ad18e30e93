#pragma once

#include "fibra/decompose/cp_als.hpp"
#include "fibra/distributed/source.hpp"

namespace fibra::distributed {

struct CpRecord {
  Record record;
  CpResult result;
};

/// CP-ALS with absent cells as zero and no fixed modes. All call it. The root runs the solver of
/// one process on a workspace that spans them all, so only its `modes`, `options` and `job` count,
/// and only it gets a result.
CpRecord fitCp(const Team& team, const Backend& backend, const Source& source, const Modes& modes,
               const CpOptions& options, const Job& job);

}  // namespace fibra::distributed
