#include "fibra/emulator/races/finding.hpp"

#include <array>

#include "fibra/base/formatted.hpp"
#include "fibra/emulator/races/symbols.hpp"

namespace fibra::emulator::races {
namespace {

constexpr std::array kSpaces{"shared", "global", "pinned"};
constexpr std::array kGaps{"", "lanes of a warp", "warps", "blocks", "streams"};
constexpr std::array kKinds{"a read", "a read-only load", "an atomic", "a write"};

template <class Enum, std::size_t N>
const char* nameOf(Enum value, const std::array<const char*, N>& names) {
  return names[static_cast<std::size_t>(value)];
}

std::string headline(const Finding& finding) {
  const char* space = nameOf(finding.space, kSpaces);
  switch (finding.defect) {
    case Defect::Race:
      return formatted("a race between {} in {} memory, at byte {}", nameOf(finding.gap, kGaps),
                       space, finding.offset);
    case Defect::HostWrite:
      return "a race between the host and the device: the host wrote to pinned memory before it "
             "had waited for this copy";
    case Defect::WrittenConstant:
      return formatted("a read-only load of what its launch writes, at byte {}", finding.offset);
    case Defect::Unwritten:
      return formatted("a use of shared memory before any write, at byte {}", finding.offset);
    case Defect::Outside:
      return formatted("an access outside the launch's {} memory", space);
  }
  return {};
}

std::string describe(const Access& access, const Culprit& culprit) {
  const char* kind = nameOf(access.kind, kKinds);
  const std::string name = culprit.workName.empty() ? "" : " \"" + culprit.workName + '"';
  if (culprit.kernel == 0) return formatted("\n  {} by the copy, clearing or sort{}", kind, name);
  const std::string thread =
      culprit.block ? formatted("thread {} of block {} of ", access.thread, *culprit.block) : "";
  return formatted("\n  {} by {}the kernel {}{}\n    at {}", kind, thread,
                   functionAt(culprit.kernel), name, linesAt(access.code));
}

}  // namespace

std::string describe(const Finding& finding, const Culprit& earlier, const Culprit& later) {
  std::string text = headline(finding);
  if (finding.defect == Defect::HostWrite) return text + ": \"" + later.workName + '"';
  if (finding.earlier.work != 0) text += describe(finding.earlier, earlier);
  return text + describe(finding.later, later);
}

}  // namespace fibra::emulator::races
