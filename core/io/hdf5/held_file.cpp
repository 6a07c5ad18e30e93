#include "fibra/io/hdf5/held_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <unordered_set>

#include "fibra/base/platform/platform.hpp"

// HDF5 calls these functions, so no exception may leave them.
namespace fibra::io {
namespace {

/// HDF5 leaves the numbers from 256 to 511 to drivers that are never named in a file.
constexpr H5FD_class_value_t kDriverNumber = 300;

struct DriverFile : H5FD_t {
  explicit DriverFile(const char* name) : H5FD_t{}, held(name), size(held.size()) {}

  platform::HeldFile held;
  haddr_t size;
  haddr_t endOfAddresses = 0;
};

const DriverFile& own(const H5FD_t* file) { return *static_cast<const DriverFile*>(file); }

H5FD_t* openFile(const char* name, unsigned flags, hid_t /*access*/, haddr_t /*most*/) try {
  return (flags & H5F_ACC_RDWR) == 0 ? new DriverFile(name) : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

void readBytes(const H5FD_t* file, haddr_t address, std::span<std::byte> rest) {
  while (const std::size_t count = rest.empty() ? 0 : own(file).held.readSome(address, rest)) {
    address += count;
    rest = rest.subspan(count);
  }
  std::ranges::fill(rest, std::byte{0});  // HDF5 expects zeros beyond the end.
}

/// A group of the older kind keeps its names in a heap, which has no checksum. HDF5 would follow a
/// damaged list of its free blocks for ever.
bool isHeapWithARing(const H5FD_t* file, haddr_t heap) {
  const auto numberAt = [&](haddr_t address) {
    std::uint64_t number = 0;
    if (address < own(file).size)
      readBytes(file, address, std::as_writable_bytes(std::span(&number, 1)));
    return number;
  };
  constexpr std::uint64_t kSignature = 0x50414548;  // "HEAP", version 0
  constexpr std::uint64_t kEndOfList = 1;
  if (numberAt(heap) != kSignature) return false;
  const std::uint64_t size = numberAt(heap + 8);
  const haddr_t data = file->base_addr + numberAt(heap + 24);
  std::unordered_set<std::uint64_t> passed;
  for (std::uint64_t block = numberAt(heap + 16); block != kEndOfList && block < size;
       block = numberAt(data + block)) {
    if (!passed.insert(block).second) return true;
  }
  return false;
}

herr_t readFile(H5FD_t* file, H5FD_mem_t kind, hid_t /*transfer*/, haddr_t address,
                std::size_t size, void* buffer) try {
  if (kind == H5FD_MEM_LHEAP && isHeapWithARing(file, address)) return -1;
  readBytes(file, address, {static_cast<std::byte*>(buffer), size});
  // What has been copied over the file has good checksums of its own.
  return own(file).held.hasChanged() ? -1 : 0;
} catch (const std::exception&) {
  errno = 0;  // So that a bad sector counts as damage, and not as a fault of a file being written.
  return -1;
}

H5FD_class_t driver() {
  H5FD_class_t calls{};
  calls.version = H5FD_CLASS_VERSION;
  calls.value = kDriverNumber;
  calls.name = "fibra_held_file";
  calls.maxaddr = std::numeric_limits<std::int64_t>::max();
  calls.fc_degree = H5F_CLOSE_WEAK;
  calls.open = openFile;
  calls.close = [](H5FD_t* file) {
    delete &own(file);
    return 0;
  };
  calls.query = [](const H5FD_t*, unsigned long* features) {
    *features = H5FD_FEAT_DATA_SIEVE;
    return 0;
  };
  calls.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return own(file).endOfAddresses; };
  calls.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
    static_cast<DriverFile*>(file)->endOfAddresses = end;
    return 0;
  };
  calls.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return own(file).size; };
  calls.get_handle = [](H5FD_t* file, hid_t, void** handle) {
    *handle = &static_cast<DriverFile*>(file)->held;
    return 0;
  };
  calls.read = readFile;
  calls.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) { return -1; };
  return calls;
}

}  // namespace

int readAsHeldFile(std::int64_t accessList) {
  static const H5FD_class_t calls = driver();
  static const hid_t registered = H5FDregister(&calls);
  return H5Pset_driver(accessList, registered, nullptr);
}

bool heldFileHasChanged(std::int64_t file) {
  void* held = nullptr;
  return H5Fget_vfd_handle(file, H5P_DEFAULT, &held) >= 0 &&
         static_cast<const platform::HeldFile*>(held)->hasChanged();
}

}  // namespace fibra::io
