#pragma once

// Stands in for NVTX's header. No profiler listens.
inline int nvtxRangePushA(const char* /*name*/) { return 0; }
inline int nvtxRangePop() { return 0; }
