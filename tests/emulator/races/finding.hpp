#pragma once

#include <optional>
#include <string>

#include "fibra/emulator/races/access.hpp"

namespace fibra::emulator::races {

enum class Space { Shared, Global, Pinned };

enum class Defect {
  Race,
  HostWrite,        ///< To the pinned memory of a copy that it has not waited for.
  WrittenConstant,  ///< A launch both writes memory and loads it with __ldg, in whatever order.
  Unwritten,        ///< Shared memory is used before the block has written it.
  Outside,          ///< A plain access, which without the detector only a store's traces betray.
};

/// A finding owns nothing, because a kernel is abandoned without running destructors.
struct Finding {
  Defect defect;
  Space space;
  Access later;
  Access earlier{};
  Gap gap = Gap::Ordered;
  std::size_t offset = 0;  ///< In its buffer.
};

/// Who made an access.
struct Culprit {
  std::string workName;
  std::uint32_t kernel = 0;         ///< Its code, or 0 if the work is no kernel.
  std::optional<unsigned> block{};  ///< Known only while its launch runs.
};

std::string describe(const Finding& finding, const Culprit& earlier, const Culprit& later);

}  // namespace fibra::emulator::races
