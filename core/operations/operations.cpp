#include <algorithm>

#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/data/source_rows.hpp"
#include "fibra/operations/data/structure_operation.hpp"
#include "fibra/operations/devices/system_report.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/operations/findings/findings.hpp"
#include "fibra/operations/fit/parafac2_operation.hpp"
#include "fibra/operations/fit/refitting.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"
#include "fibra/operations/models/queries.hpp"
#include "fibra/operations/operation.hpp"
#include "fibra/operations/products/bench_operation.hpp"
#include "fibra/operations/products/expression_operation.hpp"
#include "fibra/operations/products/product_operation.hpp"
#include "fibra/operations/repeat/repeat.hpp"

namespace fibra {

std::span<const Operation> operations() {
  static const std::vector<Operation> table = [] {
    std::vector<Operation> all{
        // Data
        infoOperation(), convertOperation(), readOperation(), importOperation(),
        sourceRowsOperation(), labelsOperation(), structureOperation(),
        // Fits
        proposeOperation(), cpOperation(), sweepOperation(), tuckerOperation(), parafac2Operation(),
        parafac2SweepOperation(), continueOperation(), applyOperation(), refitOperation(),
        // Models
        entriesOperation(), residualsOperation(), predictOperation(), predictionsOperation(),
        matchOperation(), profilesOperation(),
        // Findings
        annotateOperation(), scoresOperation(), groupsOperation(), unusualOperation(),
        neighboursOperation(), clustersOperation(), validateOperation(), bandsOperation(),
        // Products
        multiplyOperation(), sddmmOperation(), evalOperation(), benchOperation(),
        // Again
        replayOperation(), scriptOperation(),
        // This computer
        doctorOperation()};
    std::ranges::move(preparations(), std::back_inserter(all));
    return all;
  }();
  return table;
}

}  // namespace fibra
