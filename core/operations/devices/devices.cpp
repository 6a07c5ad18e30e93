#include "fibra/operations/devices/devices.hpp"

#include <algorithm>
#include <thread>

#include "fibra/base/error_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/system.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/project/card_records.hpp"

namespace fibra {
namespace {

/// Starting CUDA, and then also the self-test and the ceilings.
constexpr double kOpeningSeconds = 0.4;
constexpr double kFirstOpeningSeconds = 1;
/// A home folder can serve the computers of a cluster.
constexpr std::size_t kMostRecords = 32;

}  // namespace

/// What is known of the GPU. One thread at a time finds out more, while any may read.
class Devices::Gpu {
 public:
  Gpu(BackendPtr cpu, std::function<BackendPtr()> open, std::filesystem::path file)
      : cpu_(std::move(cpu)), open_(std::move(open)), file_(std::move(file)) {}

  GpuStatus status() {
    const std::scoped_lock lock(finding_);
    if (const Facts known = facts(); known.status && !known.status->busy) return *known.status;
    Facts found;
    GpuStatus status;
    BackendPtr candidate;
    try {
      candidate = open_();
      found.record = passedRecord(*candidate);
      status.backend = candidate;
    } catch (const DoesNotFit& error) {
      status.busy = true;
      status.problem = candidate ? candidate->description() + " is full" : error.what();
    } catch (const std::exception& error) {
      status.failedSelfTest = candidate != nullptr;
      status.problem = (candidate ? candidate->description() + " failed its self-test: " : "") +
                       errorText(error);
      if (candidate) remember(identityOf(*candidate), nullptr);
    }
    found.status = status;
    setFacts(found);
    return status;
  }

  std::optional<Card> card() {
    const BackendPtr backend = status().backend;
    if (!backend) return std::nullopt;
    const std::scoped_lock lock(finding_);
    Facts known = facts();
    if (!known.record.ceilings) {
      failureOf([&] { known.record.ceilings = backend->measureCeilings(); });
      remember(known.record.identity, &known.record);
      setFacts(known);
    }
    return cardOf(known.record);
  }

  std::vector<Card> knownCards() const {
    const Facts known = facts();
    std::vector<Card> cards;
    for (const CardRecord& record : known.status ? std::vector{known.record} : records()) {
      if (const auto card = cardOf(record)) cards.push_back(*card);
    }
    return cards;
  }

  double startUpSeconds() const {
    if (facts().status) return 0;
    const double whole = knownCards().empty() ? kFirstOpeningSeconds : kOpeningSeconds;
    const std::scoped_lock lock(reading_);
    return std::max(0.0, whole - (opening_ ? opening_->seconds() : 0));
  }

  void distrustRecords() {
    const std::scoped_lock lock(finding_);
    trustsRecords_ = false;
  }

  void openMeanwhile(bool measures) {
    const std::scoped_lock lock(reading_);
    if (opening_) return;
    opening_.emplace();
    // Without the thread, the first job that needs the GPU opens it.
    failureOf([&] {
      opener_ = std::jthread([this, measures, threads = availableThreads()] {
        failureOf([&] {
          withThreads(threads, [&] {
            if (status().backend && measures) card();
          });
        });
      });
    });
  }

 private:
  struct Facts {
    std::optional<GpuStatus> status;
    CardRecord record;  ///< Of a GPU that works.
  };

  static std::string identityOf(const Backend& gpu) {
    return gpu.identity() + ", Fibra " + version();
  }
  static std::optional<Card> cardOf(const CardRecord& record) {
    if (!record.ceilings) return std::nullopt;
    return Card{*record.ceilings, record.memoryBytes};
  }

  Facts facts() const {
    const std::scoped_lock lock(reading_);
    return facts_;
  }
  void setFacts(const Facts& facts) {
    const std::scoped_lock lock(reading_);
    facts_ = facts;
  }

  std::vector<CardRecord> records() const {
    return file_.empty() ? std::vector<CardRecord>() : readCardRecords(file_);
  }

  /// Replaces the record of that identity, or with null drops it.
  void remember(const std::string& identity, const CardRecord* record) const {
    if (file_.empty()) return;
    std::vector<CardRecord> all = records();
    std::erase_if(all, [&](const CardRecord& each) { return each.identity == identity; });
    if (record != nullptr) all.insert(all.begin(), *record);
    all.resize(std::min(all.size(), kMostRecords));
    writeCardRecords(file_, all);
  }

  /// Throws if the GPU fails its self-test.
  CardRecord passedRecord(const Backend& gpu) const {
    CardRecord record{identityOf(gpu), gpu.memoryBytes()};
    for (const CardRecord& known : records()) {
      if (trustsRecords_ && known.identity == record.identity) return known;
    }
    selfTest(gpu, *cpu_);
    remember(record.identity, &record);
    return record;
  }

  BackendPtr cpu_;
  std::function<BackendPtr()> open_;
  std::filesystem::path file_;

  std::mutex finding_;
  bool trustsRecords_ = true;

  mutable std::mutex reading_;
  Facts facts_;
  std::optional<Stopwatch> opening_;
  std::jthread opener_;  ///< Last, so that it ends first.
};

Devices::Devices(BackendPtr cpu, std::function<BackendPtr()> openGpu, std::string mpiProgram,
                 std::filesystem::path cardFile)
    : cpu_(std::move(cpu)),
      mpiProgram_(std::move(mpiProgram)),
      gpu_(std::make_unique<Gpu>(cpu_, std::move(openGpu), std::move(cardFile))) {}

Devices::~Devices() = default;

GpuStatus Devices::gpu() const { return gpu_->status(); }

void Devices::distrustRecords() const { gpu_->distrustRecords(); }

void Devices::openGpuMeanwhile(bool measures) const { gpu_->openMeanwhile(measures); }

double Devices::startUpSeconds() const { return gpu_->startUpSeconds(); }

std::optional<Card> Devices::card() const { return gpu_->card(); }

std::vector<Card> Devices::knownCards() const { return gpu_->knownCards(); }

void Devices::addCeilings(Profile& profile) const {
  const std::scoped_lock lock(measuring_);
  // A profile can do without ceilings, and the next one tries again.
  if (!cpuCeilings_) failureOf([&] { cpuCeilings_ = cpu_->measureCeilings(); });
  profile.cpu = cpuCeilings_;
  if (std::ranges::none_of(profile.kernels, &KernelTotal::onGpu)) return;
  if (const std::optional<Card> measured = card()) profile.gpu = measured->ceilings;
}

}  // namespace fibra
