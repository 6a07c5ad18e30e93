#pragma once

// Stands in for NVTX's header. The innermost range names the work that is queued in it.
int nvtxRangePushA(const char* name);
int nvtxRangePop();
