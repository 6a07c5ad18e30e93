#include "fibra/emulator/races/shadow.hpp"

namespace fibra::emulator::races {

void Shadow::reset(std::size_t bytes) {
  pages_.resize((bytes + kPageBytes - 1) / kPageBytes);
  for (Page& page : pages_) page.shift = kUntouched;
}

void Shadow::Page::refine(int finer) {
  const std::size_t count = kPageBytes >> finer;
  if (shift == kUntouched) {
    cells.assign(count, {});
  } else {
    cells.resize(count);
    for (std::size_t k = count - 1; k > 0; --k) cells[k] = cells[k >> (shift - finer)];
  }
  shift = finer;
}

}  // namespace fibra::emulator::races
