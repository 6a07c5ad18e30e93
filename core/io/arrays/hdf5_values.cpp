#include "fibra/io/arrays/hdf5_values.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/io/hdf5/lock.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

using Extents = std::vector<hsize_t>;

constexpr std::uint64_t kBoxBytes = 8 << 20;

std::uint64_t volumeOf(const Extents& box) {
  return StoredArray{.sizes = {box.begin(), box.end()}}.count();
}

/// `type`, as the only member of a record if `field` is given.
Handle typeInMemory(hid_t type, const std::string& field) {
  if (field.empty()) return Handle(H5Tcopy(type));
  Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
  checkHdf5(H5Tinsert(record, field.c_str(), 0, type));
  return record;
}

/// Reads a dataset in boxes of whole chunks, so that each chunk is decompressed once.
class Boxes {
 public:
  /// Boxes that are `inOrder` follow one another as the elements do, whatever the chunks.
  Boxes(ArrayReader& reader, const DatasetPlace& place, std::size_t elementBytes, bool inOrder)
      : dataset_(H5Oopen_by_token(place.file, place.token)),
        sizes_(place.sizes.begin(), place.sizes.end()),
        box_(sizes_.size(), 1),
        start_(sizes_.size(), 0) {
    if (volumeOf(sizes_) > 1 << 20 && H5Dget_storage_size(dataset_) == 0) {
      throw BadLine(formatted("{} is declared as {}, but was never written.", place.name,
                              formatSizes(place.sizes)));
    }
    const Handle creation(H5Dget_create_plist(dataset_));
    if (H5Pget_layout(creation) == H5D_CHUNKED) {
      Extents chunk = box_;
      checkHdf5(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
      const Handle type(H5Dget_type(dataset_));
      const std::size_t storedBytes = H5Tis_variable_str(type) > 0 ? 16 : H5Tget_size(type);
      reader.check(volumeOf(chunk), storedBytes, "one chunk of " + place.name);
      const H5Z_filter_t first =
          H5Pget_filter2(creation, 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
      // These two filters shrink a chunk before it is compressed.
      if (first != H5Z_FILTER_SCALEOFFSET && first != H5Z_FILTER_NBIT)
        chunkBytes_ = volumeOf(chunk) * storedBytes;
      // Without filters, chunks are stored whole. HDF5 would read past the end of a shorter one.
      if (first < 0 && H5Tget_class(type) != H5T_COMPOUND && chunkBytes_ > 0 &&
          H5Dget_storage_size(dataset_) % chunkBytes_ != 0)
        checkHdf5(-1);
      if (!inOrder || chunk.size() == 1) box_ = chunk;
    }
    for (std::size_t n = 0; n < box_.size(); ++n)
      box_[n] = std::max<hsize_t>(std::min(box_[n], sizes_[n]), 1);
    for (std::size_t n = box_.size(); n-- > 0;) {
      box_[n] =
          std::min(box_[n] * std::max<std::uint64_t>(kBoxBytes / elementBytes / volumeOf(box_), 1),
                   std::max<hsize_t>(sizes_[n], 1));
    }
  }

  Extents extents() const {
    Extents extents = box_;
    for (std::size_t n = 0; n < box_.size(); ++n)
      extents[n] = std::min(box_[n], sizes_[n] - start_[n]);
    return extents;
  }

  herr_t read(hid_t type, void* elements) const {
    expectLzfChunks(chunkBytes_);
    if (sizes_.empty()) return H5Dread(dataset_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, elements);
    const Extents size = extents();
    const Handle stored(H5Dget_space(dataset_));
    checkHdf5(
        H5Sselect_hyperslab(stored, H5S_SELECT_SET, start_.data(), nullptr, size.data(), nullptr));
    const Handle memory(H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr));
    return H5Dread(dataset_, type, memory, stored, H5P_DEFAULT, elements);
  }

  /// Cuts the box's values into the runs that are consecutive in the whole array.
  void handOn(std::span<const double> values, const NumberSink& sink) const {
    const Extents size = extents();
    std::size_t run = 1;
    for (std::size_t n = size.size(); n-- > 0;) {
      run *= size[n];
      if (size[n] != sizes_[n]) break;
    }
    for (std::size_t first = 0; first < values.size(); first += run) {
      std::uint64_t place = 0;
      std::uint64_t stride = 1;
      for (std::size_t rest = first, n = size.size(); n-- > 0; rest /= size[n], stride *= sizes_[n])
        place += (start_[n] + rest % size[n]) * stride;
      sink(place, values.subspan(first, run));
    }
  }

  /// False after the last.
  bool advance() {
    for (std::size_t n = box_.size(); n-- > 0; start_[n] = 0) {
      start_[n] += box_[n];
      if (start_[n] < sizes_[n]) return true;
    }
    return false;
  }

 private:
  Handle dataset_;
  Extents sizes_;
  Extents box_;
  Extents start_;
  std::uint64_t chunkBytes_ = 0;
};

}  // namespace

Handle::Handle(hid_t id) : id_(id) {
  checkHdf5(id);
  closer_ =
      std::shared_ptr<void>(nullptr, [id](void*) { underHdf5Lock([id] { H5Idec_ref(id); }); });
}

void checkHdf5(std::int64_t status) {
  if (status < 0) throw BadLine("the HDF5 file is damaged or cut short. Copy or save it again.");
}

Sizes sizesOfSpace(hid_t space) {
  const int order = H5Sget_simple_extent_ndims(space);
  checkHdf5(order);
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  Extents sizes(order);
  checkHdf5(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

void readAttributes(const std::filesystem::path& path, hid_t object, StoredArray& array) {
  for (const char* name :
       {"binsparse",      "encoding-type", "shape",         "_index",        "h5sparse_format",
        "h5sparse_shape", "MATLAB_class",  "MATLAB_sparse", "MATLAB_empty",  "MATLAB_object_decode",
        "_FillValue",     "missing_value", "scale_factor",  "add_offset",    "valid_range",
        "valid_min",      "valid_max",     "_Unsigned",     "_NCProperties", "_Netcdf4Coordinates",
        "_Netcdf4Dimid",  "units",         "calendar",      "NAME"}) {
    const htri_t exists = H5Aexists(object, name);
    checkHdf5(exists);
    if (exists == 0) continue;
    const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    const std::uint64_t count =
        StoredArray{.sizes = sizesOfSpace(Handle(H5Aget_space(attribute)))}.count();
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_STRING && count == 1 && H5Tget_size(type) <= kBoxBytes) {
      array.textAttributes[name] =
          readStrings(path, object, type, 1, [&](hid_t wanted, void* into) {
            return H5Aread(attribute, wanted, into);
          }).front();
    } else if ((kind == H5T_INTEGER || kind == H5T_FLOAT) && count > 0 && count <= 2 * kMaxOrder) {
      std::vector<double>& numbers = array.numberAttributes[name] = std::vector<double>(count);
      checkHdf5(H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.data()));
      if (kind == H5T_FLOAT) array.realAttributes.insert(name);
    }
  }
}

void streamDataset(ArrayReader& reader, const DatasetPlace& place, const std::string& field,
                   const NumberSink& sink) {
  std::optional<Boxes> boxes;
  underHdf5Lock([&] { boxes.emplace(reader, place, sizeof(double), false); });
  Buffer<double> values;
  do {
    values.resize(volumeOf(boxes->extents()));
    underHdf5Lock(
        [&] { checkHdf5(boxes->read(typeInMemory(H5T_NATIVE_DOUBLE, field), values.data())); });
    boxes->handOn(values, sink);
  } while (boxes->advance());
}

void streamDataset(ArrayReader& reader, const DatasetPlace& place, const std::string& field,
                   const TextSink& sink) {
  std::optional<Handle> type;
  std::optional<Boxes> boxes;
  underHdf5Lock([&] {
    type.emplace(H5Dget_type(Handle(H5Oopen_by_token(place.file, place.token))));
    if (!field.empty())
      type = Handle(H5Tget_member_type(*type, H5Tget_member_index(*type, field.c_str())));
    boxes.emplace(reader, place, std::max<std::size_t>(H5Tget_size(*type), 64), true);
  });
  do {
    std::vector<std::string> texts;
    underHdf5Lock([&] {
      texts = readStrings(
          reader.path(), place.file, *type, volumeOf(boxes->extents()),
          [&](hid_t wanted, void* into) { return boxes->read(typeInMemory(wanted, field), into); });
    });
    for (std::string& text : texts) sink(std::move(text));
  } while (boxes->advance());
}

}  // namespace fibra::io
