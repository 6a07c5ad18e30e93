// For the cross build: the Highway 1.3 that it has for ARM lacks a header that reads the caches.
#include "fibra/cpu/caches.hpp"

const fibra::cpu::Caches& fibra::cpu::caches() {
  static const Caches kUsual;
  return kUsual;
}
