// Commits the fault that its argument names, to show that the sanitizer is at work.

#include <climits>
#include <string_view>

#include "fibra/base/buffer.hpp"
#include "fibra/base/parallel.hpp"

int main(int count, char** arguments) {
  const std::string_view fault = count == 2 ? arguments[1] : "";
  fibra::Buffer<int> numbers(2, INT_MAX);
  int* first = numbers.data();
  if (fault == "race") fibra::parallelFor(64, [first](std::size_t) { *first /= 2; });
  if (fault == "leak") {
    for (int k = 0; k < 10; ++k) fibra::allocateBuffer(sizeof(int));
  }
  if (fault == "bounds") return first[count];
  return fault == "overflow" && *first + count > 0 ? 1 : 0;
}
