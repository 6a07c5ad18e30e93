// The layer of core/base/platform. The same checks run natively, and for Windows under Wine.

#include <algorithm>

#include "fibra/base/buffer.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/system.hpp"
#include "platform_checks.hpp"

using namespace fibra;
using namespace fibra::portability;

namespace {

void aLargeBufferIsCountedAndGivenBack() {
  constexpr std::uint64_t kBytes = 128 << 20;
  expect(availableMemory() > kBytes && availableMemory() < std::uint64_t{1} << 46);
  const std::uint64_t before = residentMemory();
  {
    Buffer<char> buffer(kBytes);
    expect(reinterpret_cast<std::uintptr_t>(buffer.data()) % 64 == 0);
    std::ranges::fill(buffer, 1);
    expect(residentMemory() > before + kBytes / 4 * 3);
  }
  expect(residentMemory() < before + kBytes / 4);
  expect(platform::peakResidentMemory() > before + kBytes / 4 * 3);
}

void anAbsurdBufferIsRefused() {
  expect(failureOf([] { Buffer<char>(std::size_t{1} << 60); }) ==
         failureOf([] { throw std::bad_alloc(); }));
}

void aModuleIsFoundByItsName() {
  const platform::Module module(FIBRA_TEST_MODULE);
  expect(reinterpret_cast<int (*)(int)>(module.address("fibraTwice"))(21) == 42);
  expect(failureOf([&] { module.address("fibraThrice"); }).find("fibraThrice") !=
         std::string::npos);
  expect(failureOf([] { platform::Module("fibra_absent"); }).find("fibra_absent") !=
         std::string::npos);
}

}  // namespace

int main(int argc, char** argv) {
  platform::prepareStandardStreams();
  if (argc > 1) return actAsChild(std::vector<std::string>(argv + 1, argv + argc));
  std::vector<Check> checks{
      {"a large buffer is counted and given back", aLargeBufferIsCountedAndGivenBack},
      {"an absurd buffer is refused", anAbsurdBufferIsRefused},
      {"a module is found by its name", aModuleIsFoundByItsName}};
  for (const std::vector<Check>& more : {fileChecks(), processChecks()})
    checks.insert(checks.end(), more.begin(), more.end());
  return runAll(checks);
}
