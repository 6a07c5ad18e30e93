#pragma once

#include <array>
#include <functional>
#include <vector>

#include "fibra/emulator/cuda_device.hpp"

// CUDA's runtime, with CUDA's names.
// NOLINTBEGIN(readability-identifier-naming)
#define CUDART_VERSION 13000

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInsufficientDriver,
  cudaErrorDevicesUnavailable,
  cudaErrorNoDevice,
  cudaErrorLaunchFailure,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
inline constexpr unsigned cudaEventDefault = 0;
inline constexpr unsigned cudaEventDisableTiming = 2;
inline constexpr unsigned cudaStreamNonBlocking = 1;

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;

struct cudaUUID_t {
  char bytes[16];
};

struct cudaDeviceProp {
  const char* name;
  cudaUUID_t uuid;
  std::size_t totalGlobalMem;
  std::size_t sharedMemPerBlockOptin;
  int major;
  int minor;
  int multiProcessorCount;
};

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
};
// NOLINTEND(readability-identifier-naming)

/// Unlike CUDA's, it tells what this thread's latest failure was in detail.
const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetLastError();
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceSynchronize();

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMalloc(void** address, std::size_t bytes);
cudaError_t cudaMallocHost(void** address, std::size_t bytes);
cudaError_t cudaFree(void* address);
cudaError_t cudaFreeHost(void* address);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* address, int value, std::size_t bytes, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

namespace fibra::emulator {

using AnyKernel = void (*)();

cudaError_t allowSharedBytes(AnyKernel kernel, int bytes);
cudaError_t findOccupancy(int* blocks, int threads, std::size_t sharedBytes);
/// `words` are the parts of the arguments that could be pointers. `thread` runs one thread.
cudaError_t queueKernel(const cudaLaunchConfig_t& launch, AnyKernel kernel,
                        const std::vector<std::uintptr_t>& words, std::function<void()> thread);

template <class T>
void appendWords(std::vector<std::uintptr_t>& words, T argument) {
  static_assert(std::is_trivially_copyable_v<T>);
#if __has_builtin(__builtin_clear_padding)
  if constexpr (alignof(T) >= alignof(void*)) {
    __builtin_clear_padding(&argument);
#else
  // Padding may hold old pointers, so structures are passed over.
  if constexpr (std::is_pointer_v<T>) {
#endif
    const auto parts = std::bit_cast<std::array<std::uintptr_t, sizeof(T) / 8>>(argument);
    words.insert(words.end(), parts.begin(), parts.end());
  }
}

}  // namespace fibra::emulator

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute /*attribute*/, int bytes) {
  return fibra::emulator::allowSharedBytes(reinterpret_cast<fibra::emulator::AnyKernel>(kernel),
                                           bytes);
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel* /*kernel*/,
                                                          int threads, std::size_t sharedBytes) {
  return fibra::emulator::findOccupancy(blocks, threads, sharedBytes);
}

template <class... Parameters>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* launch, void (*kernel)(Parameters...),
                               std::type_identity_t<Parameters>... arguments) {
  static_assert((sizeof(Parameters) + ... + 0) <= 4096, "A launch's arguments are too large");
  std::vector<std::uintptr_t> words;
  (fibra::emulator::appendWords(words, arguments), ...);
  return fibra::emulator::queueKernel(*launch, reinterpret_cast<fibra::emulator::AnyKernel>(kernel),
                                      words, [=] { kernel(arguments...); });
}
