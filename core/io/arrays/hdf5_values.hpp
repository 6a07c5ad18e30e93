#pragma once

#include <hdf5.h>

#include <memory>

#include "fibra/io/binary/array_reader.hpp"

/// The values in an HDF5 file that any program may have written. Call these under the HDF5 lock.
namespace fibra::io {

/// Owns an HDF5 identifier. Copies share it, and the last one takes the lock to close it.
class Handle {
 public:
  /// Throws `BadLine` for the identifier of a failed call.
  explicit Handle(hid_t id);
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
  std::shared_ptr<void> closer_;
};

/// Throws `BadLine` for the result of a failed call.
void checkHdf5(std::int64_t status);

/// h5py's own compression, which AnnData files often have and HDF5 lacks.
void registerLzfFilter();
/// Chunks that expand to less are refused from now on: HDF5 would read past their end.
void expectLzfChunks(std::uint64_t bytes);

Sizes sizesOfSpace(hid_t space);

/// Fills a buffer with elements of the given type.
using ElementReader = std::function<herr_t(hid_t type, void* elements)>;

/// `count` strings of `type`, which belong to `object` in the file at `path`.
std::vector<std::string> readStrings(const std::filesystem::path& path, hid_t object, hid_t type,
                                     std::size_t count, const ElementReader& read);

/// Reads the attributes that mean something to Fibra.
void readAttributes(const std::filesystem::path& path, hid_t object, StoredArray& array);

/// A dataset, by where it lies. It is open only while it is read, as a file can have very many.
struct DatasetPlace {
  Handle file;
  H5O_token_t token;
  std::string name;
  Sizes sizes;
};

/// These take the lock for one part at a time. `field` names a member of a compound type.
void streamDataset(ArrayReader& reader, const DatasetPlace& place, const std::string& field,
                   const NumberSink& sink);
void streamDataset(ArrayReader& reader, const DatasetPlace& place, const std::string& field,
                   const TextSink& sink);

}  // namespace fibra::io
