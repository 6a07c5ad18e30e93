#include "fibra/distributed/ledger.hpp"

#include <algorithm>
#include <array>

#include "fibra/distributed/resident_memory.hpp"

namespace fibra::distributed {
namespace {

constexpr std::array kStepNames{"Read share",     "Deal out",     "Cost model", "Prepare",
                                "Collect result", "Get",          "Send sums",  "Exchange rows",
                                "Wait",           "SpMM",         "SpGEMM",     "Add up",
                                "MTTKRP",         "Factor update"};

bool isTransfer(Step step) { return step >= Step::Get && step <= Step::Exchange; }

std::string hostName() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return name.data();
}

/// The values of process `from`, on the root.
template <class Values>
Values handed(const Team& team, int from, const Values& own) {
  const auto bytes = std::as_bytes(std::span(own));
  const Buffer<std::byte> got =
      team.handToRoot(from, team.rank() == from ? Buffer<std::byte>(bytes.begin(), bytes.end())
                                                : Buffer<std::byte>());
  Values values;
  values.resize(got.size() / sizeof(own[0]));
  std::ranges::copy(got, std::as_writable_bytes(std::span(values)).begin());
  return values;
}

}  // namespace

Ledger::Scope::Scope(Ledger& ledger, Step step, std::uint64_t bytes, std::uint64_t flops)
    : ledger_(ledger),
      span_{ledger.clock_.seconds(),
            0,
            bytes,
            flops,
            static_cast<std::uint32_t>(step),
            step > Step::Wait ? EventKind::Kernel : EventKind::Copy},
      movedBefore_(ledger.moved_) {}

Ledger::Scope::~Scope() {
  span_.seconds = ledger_.clock_.seconds() - span_.start;
  if (span_.bytes == 0) span_.bytes = ledger_.moved_ - movedBefore_;
  ledger_.keep(span_);
}

Ledger::Ledger(const Team& team) : team_(team), received_(team.size()), sent_(team.size()) {
  team.barrier();
  clock_ = {};
}

void Ledger::keep(const Span& span) {
  const auto step = static_cast<Step>(span.name);
  if (computing_ && step >= Step::Get) {
    (step == Step::Wait ? totals_.wait
     : isTransfer(step) ? totals_.transfer
                        : totals_.compute) += span.seconds;
  }
  if (spans_.size() < Trace::kMostEvents / team_.size()) {
    spans_.push_back(span);
  } else {
    ++totals_.droppedSpans;
  }
}

void Ledger::beginComputing() {
  team_.barrier();
  record_.prepareSeconds = clock_.seconds();
  computing_ = true;
}

void Ledger::endComputing() {
  {
    const Scope scope(*this, Step::Wait);
    team_.barrier();
  }
  record_.computeSeconds = clock_.seconds() - record_.prepareSeconds;
  computing_ = false;
}

void Ledger::moved(int from, int to, std::uint64_t bytes) {
  if (from == to) return;
  moved_ += bytes;
  if (!computing_) return movedForSetup(bytes);
  (to == team_.rank() ? received_[from] : sent_[to]) += bytes;
}

void Ledger::countProduct(bool stolen) {
  ++totals_.products;
  totals_.stolen += stolen ? 1 : 0;
}

Record Ledger::close(const std::string& device) {
  totals_.peakBytes = peakResidentMemory();
  const Counts pulled = team_.exchange(received_);
  for (std::size_t to = 0; to < team_.size(); ++to) sent_[to] += pulled[to];

  ClusterRun& run = record_.run;
  Timeline timeline{{kStepNames.begin(), kStepNames.end()}, {}, {}};
  for (int from = 0; from < static_cast<int>(team_.size()); ++from) {
    if (!team_.isRoot() && from != team_.rank()) continue;
    const Totals totals = handed(team_, from, std::vector{totals_}).front();
    run.processes.push_back({handed(team_, from, hostName()), handed(team_, from, device),
                             totals.compute, totals.transfer, totals.wait, totals.products,
                             totals.stolen, totals.peakBytes});
    run.bytes.push_back(handed(team_, from, sent_));
    run.setupBytes += totals.setupBytes;
    timeline.lanes.push_back({"Process " + std::to_string(from + 1), handed(team_, from, spans_)});
    timeline.droppedEvents += totals.droppedSpans;
  }
  record_.timeline = std::make_shared<const Timeline>(std::move(timeline));
  return record_;
}

}  // namespace fibra::distributed
