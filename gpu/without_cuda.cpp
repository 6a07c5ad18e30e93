#include "fibra/gpu/gpu_backend.hpp"

namespace fibra {

BackendPtr openGpuBackend(const GpuOptions& /*options*/) {
  throw NoGpu("this copy of Fibra was built without CUDA");
}

}  // namespace fibra
