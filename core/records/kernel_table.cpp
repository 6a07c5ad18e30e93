#include "fibra/records/kernel_table.hpp"

#include <array>

#include "fibra/base/kernel_rates.hpp"

namespace fibra {
namespace {

struct KernelRow {
  KernelTotal total;
  KernelRates rates;
};

Datum inUnits(std::optional<double> number, double unit = 1) {
  return number ? Datum(*number / unit) : Datum();
}

}  // namespace

Table kernelTable(std::span<const Profile> profiles) {
  using enum Column::Type;
  const auto rows = std::make_shared<std::vector<KernelRow>>();
  for (const Profile& profile : profiles) {
    for (const KernelTotal& kernel : profile.kernels)
      rows->push_back({kernel, ratesOf(kernel, profile)});
  }
  Table table{rows->size()};
  const auto add = [&](const char* key, const char* heading, Column::Type type, const char* help,
                       auto read) {
    table.add({key,
               heading,
               type,
               [rows, read](std::size_t k) -> Datum { return read((*rows)[k]); },
               {},
               help});
  };
  const auto count = [](std::uint64_t number) { return static_cast<double>(number); };
  add("name", "Kernel", Label, "A kernel, or a copy", [](auto& row) { return row.total.name; });
  add("kind", "", Word, "", [](auto& row) { return keyOf(row.total.kind); });
  add("device", "Device", Word, "Where it ran",
      [](auto& row) { return row.total.onGpu ? "gpu" : "cpu"; });
  add("calls", "Calls", Count, "How often it ran",
      [=](auto& row) { return count(row.total.calls); });
  add("seconds", "Time", Seconds, "Of all its calls", [](auto& row) { return row.total.seconds; });
  add("bytes", "", Count, "", [=](auto& row) { return count(row.total.bytes); });
  add("least_bytes", "", Count, "", [=](auto& row) { return count(row.total.leastBytes()); });
  add("flops", "", Count, "", [=](auto& row) { return count(row.total.flops); });
  add("gb_per_second", "GB/s", Real, "Read and written, with what the caches supplied",
      [](auto& row) { return inUnits(row.rates.bytesPerSecond, 1e9); });
  add("gflop_per_second", "GFLOP/s", Real, "Additions and multiplications",
      [](auto& row) { return inUnits(row.rates.flopsPerSecond, 1e9); });
  add("share_of_ceiling", "Of ceiling", Share,
      "The least time that the device’s measured ceilings allow, over the time taken. Data that "
      "is in a cache already can pass 100%.",
      [](auto& row) { return inUnits(row.rates.shareOfCeiling); });
  add("limit", "", Word, "", [](auto& row) { return row.rates.limit; });
  add("least_gb_per_second", "Least GB/s", Real, "What had to pass to and from memory",
      [](auto& row) { return inUnits(row.rates.leastBytesPerSecond, 1e9); });
  add("mode", "", Count, "",
      [=](auto& row) { return row.total.mode > 0 ? Datum(count(row.total.mode)) : Datum(); });
  add("gb_ceiling", "of", Real,
      "The ceiling of GB/s: that of the cache which holds what it reads again",
      [](auto& row) { return inUnits(row.rates.bytesCeiling, 1e9); });
  add("least_gb_ceiling", "of", Real,
      "The ceiling of the least GB/s: that of the memory, or of the link",
      [](auto& row) { return inUnits(row.rates.leastBytesCeiling, 1e9); });
  add("imbalance", "Imbalance", Real, "The busiest thread’s time over the mean of all threads",
      [](auto& row) { return inUnits(row.rates.imbalance); });
  add("cause", "Bound by", Word, "What holds it back",
      [](auto& row) { return keyOf(row.rates.cause); });
  add("verdict", "Verdict", Label, "The cause, and what might help",
      [](auto& row) { return row.rates.verdict; });
  return table;
}

const char* keyOf(EventKind kind) {
  return std::array{"kernel", "copy", "allocation"}.at(static_cast<std::size_t>(kind));
}

}  // namespace fibra
