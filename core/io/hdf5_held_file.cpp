#include "fibra/io/hdf5_held_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <limits>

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

herr_t readFile(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t address,
                std::size_t size, void* buffer) try {
  std::span rest(static_cast<std::byte*>(buffer), size);
  while (!rest.empty()) {
    const std::size_t count = own(file).held.readSome(address + size - rest.size(), rest);
    if (count == 0) break;
    rest = rest.subspan(count);
  }
  std::ranges::fill(rest, std::byte{0});  // HDF5 expects zeros beyond the end.
  return 0;
} catch (const std::exception&) {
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
    *features = H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE;
    return 0;
  };
  calls.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return own(file).endOfAddresses; };
  calls.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
    static_cast<DriverFile*>(file)->endOfAddresses = end;
    return 0;
  };
  calls.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return own(file).size; };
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

}  // namespace fibra::io
