#include "fibra/records/kernel_table.hpp"

#include <array>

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
  add("limit", "Limit", Word,
      "The lower roof: memory, arithmetic, or the link to the GPU. Far below it, the time goes to "
      "something else, such as scattered reads, sorting or the first use of new memory.",
      [](auto& row) { return row.rates.limit; });
  add("least_gb_per_second", "Least GB/s", Real,
      "What had to pass to and from memory. The ceiling is set against this", [](auto& row) {
        return row.total.seconds > 0 && row.total.leastBytes() > 0
                   ? Datum(row.total.leastBytes() / row.total.seconds / 1e9)
                   : Datum();
      });
  return table;
}

const char* keyOf(EventKind kind) {
  return std::array{"kernel", "copy", "allocation"}.at(static_cast<std::size_t>(kind));
}

}  // namespace fibra
