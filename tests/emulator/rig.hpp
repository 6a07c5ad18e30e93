#pragma once

#include <memory>
#include <string>

#include "fibra/base/error.hpp"
#include "fibra/emulator/cuda_host.hpp"

/// The emulator's own tests call CUDA directly, since Fibra's runtime would hide what they look
/// for: it reuses memory, and adds waits.
namespace fibra::emulator::rig {

inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
}

template <class T>
using Owned = std::unique_ptr<T, cudaError_t (*)(T*)>;

class Memory {
 public:
  static Memory onDevice(std::size_t bytes) { return {bytes, cudaMalloc, cudaFree}; }
  static Memory pinned(std::size_t bytes) { return {bytes, cudaMallocHost, cudaFreeHost}; }

  double* numbers() const { return static_cast<double*>(address_.get()); }

 private:
  Memory(std::size_t bytes, cudaError_t (*allocate)(void**, std::size_t),
         cudaError_t (*release)(void*))
      : address_(nullptr, release) {
    void* address = nullptr;
    must(allocate(&address, bytes));
    address_.reset(address);
  }

  Owned<void> address_;
};

class Event {
 public:
  Event() {
    cudaEvent_t event = nullptr;
    must(cudaEventCreateWithFlags(&event, cudaEventDefault));
    handle_.reset(event);
  }

  cudaEvent_t handle() const { return handle_.get(); }
  void synchronize() const { must(cudaEventSynchronize(handle())); }

 private:
  Owned<CUevent_st> handle_{nullptr, cudaEventDestroy};
};

class Stream {
 public:
  Stream() {
    cudaStream_t stream = nullptr;
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    handle_.reset(stream);
  }

  cudaStream_t handle() const { return handle_.get(); }
  void synchronize() const { must(cudaStreamSynchronize(handle())); }
  void record(const Event& event) const { must(cudaEventRecord(event.handle(), handle())); }
  void wait(const Event& event) const { must(cudaStreamWaitEvent(handle(), event.handle(), 0)); }
  /// For all that the other has queued so far.
  void wait(const Stream& other) const {
    const Event event;
    other.record(event);
    wait(event);
  }

  void zero(void* address, std::size_t bytes) const {
    must(cudaMemsetAsync(address, 0, bytes, handle()));
  }
  void upload(void* to, const void* from, std::size_t bytes) const {
    must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, handle()));
  }
  void download(void* to, const void* from, std::size_t bytes) const {
    must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, handle()));
  }

  template <class... Parameters>
  void launch(dim3 grid, dim3 block, std::size_t sharedBytes, void (*kernel)(Parameters...),
              std::type_identity_t<Parameters>... arguments) const {
    const cudaLaunchConfig_t configuration{grid, block, sharedBytes, handle()};
    must(cudaLaunchKernelEx(&configuration, kernel, arguments...));
  }

 private:
  Owned<CUstream_st> handle_{nullptr, cudaStreamDestroy};
};

}  // namespace fibra::emulator::rig
