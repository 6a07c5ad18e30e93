#include "fibra/io/hdf5/file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <highfive/H5File.hpp>
#include <highfive/H5Utility.hpp>
#include <mutex>
#include <system_error>

#include "fibra/base/parallel.hpp"
#include "fibra/io/hdf5/held_file.hpp"
#include "fibra/io/hdf5/lock.hpp"

namespace fibra::io {
namespace {

namespace h5 = HighFive;
using Sizes = Hdf5File::Sizes;

constexpr std::size_t kChunkBytes = 1 << 20;
#ifdef EDQUOT
constexpr std::array kFaultsOfTheDisk{ENOSPC, EDQUOT, EFBIG, EIO};
#else
constexpr std::array kFaultsOfTheDisk{ENOSPC, EFBIG, EIO};
#endif

class Hdf5Lock {
 public:
  Hdf5Lock() : lock_(configuredMutex()) {}

 private:
  static std::recursive_mutex& configuredMutex() {
    static std::recursive_mutex mutex;
    [[maybe_unused]] static const bool configured = [] {
      // At exit HDF5 would try again to close a file that a full disk kept open, and crash.
      H5dont_atexit();
      h5::register_logging_callback([](auto&&...) {});
      return H5Lunregister(H5L_TYPE_EXTERNAL) >= 0;
    }();
    return mutex;
  }

  std::scoped_lock<std::recursive_mutex> lock_;
  h5::SilenceHDF5 silence_;
};

/// Runs `action` under the lock, and turns HighFive's failures into Fibra's.
template <class Action>
auto locked(Action action) {
  const Hdf5Lock lock;
  errno = 0;
  try {
    return action();
  } catch (const h5::Exception& error) {
    if (errno == ENOMEM) throw std::bad_alloc();
    for (const int cause : kFaultsOfTheDisk) {
      if (errno == cause) throw std::system_error(cause, std::generic_category());
    }
    throw Hdf5Error(error.what());
  }
}

void check(herr_t status, const std::string& what) {
  if (status < 0) throw h5::Exception(what);
}

struct Fletcher32 {
  static void apply(hid_t list) { check(H5Pset_fletcher32(list), "no checksums"); }
};

/// A file is never changed in place, so it needs no lock, which many network drives refuse.
struct NoFileLocking {
  static void apply(hid_t list) {
    check(H5Pset_file_locking(list, false, true), "no file options");
  }
};

std::size_t rowElements(const Sizes& sizes) {
  return sizes.size() > 1 ? std::max<std::size_t>(sizes[1], 1) : 1;
}

std::size_t chunkRows(const Sizes& sizes, std::size_t elementBytes) {
  return std::clamp<std::size_t>(kChunkBytes / (elementBytes * rowElements(sizes)), 1,
                                 std::max<std::size_t>(sizes[0], 1));
}

/// Without a cache a chunk is written at once, and so a failure is seen.
h5::DataSetAccessProps uncached() {
  h5::DataSetAccessProps access;
  access.add(h5::Caching(0, 0));
  return access;
}

h5::DataSet create(h5::File& file, const std::string& name, const Sizes& sizes,
                   const h5::DataType& type) {
  std::vector<hsize_t> chunk(sizes.begin(), sizes.end());
  chunk[0] = chunkRows(sizes, type.getSize());
  h5::DataSetCreateProps creation;
  creation.add(h5::Chunking(chunk));
  // Most of a short label is padding. Numbers are only framed, at level 0: a chunk that a disk has
  // zeroed passes Fletcher32, whose sum of zeros is zero, but is no deflate stream.
  creation.add(h5::Deflate(type.isFixedLenStr() ? 1 : 0));
  creation.add(Fletcher32());
  Sizes limits = sizes;
  limits[0] = std::max<std::size_t>(sizes[0], 1);
  return file.createDataSet(name, h5::DataSpace(sizes, limits), type, creation, uncached());
}

h5::DataSet open(const h5::File& file, const std::string& name) {
  h5::DataSet dataset = file.getDataSet(name);
  if (!isSelfContained(dataset.getId())) throw h5::Exception(name + " lies in another file");
  return dataset;
}

h5::DataSet open(const h5::File& file, const std::string& name, const Sizes& sizes) {
  h5::DataSet dataset = open(file, name);
  if (dataset.getDimensions() != sizes) throw h5::Exception(name + " has the wrong size");
  return dataset;
}

/// Calls `transfer(selection, firstRow, rows)` for each run of a few chunks.
template <class Transfer>
void forEachSlab(const h5::DataSet& dataset, const Sizes& sizes, Transfer transfer) {
  const std::size_t step = 8 * chunkRows(sizes, dataset.getDataType().getSize());
  Sizes offset(sizes.size(), 0);
  for (Sizes count = sizes; offset[0] < sizes[0]; offset[0] += step) {
    count[0] = std::min(step, sizes[0] - offset[0]);
    transfer(dataset.select(offset, count), offset[0], count[0]);
  }
}

template <class T>
void writeNumbers(h5::File& file, const std::string& name, const T* values, const Sizes& sizes,
                  const h5::DataType& stored, const Job& job) {
  forEachSlab(create(file, name, sizes, stored), sizes,
              [&](h5::Selection slab, std::size_t first, std::size_t) {
                job.throwIfStopped();
                slab.write_raw(values + first * rowElements(sizes));
              });
}

template <class T>
void readNumbers(const h5::File& file, const std::string& name, T* values, const Sizes& sizes) {
  forEachSlab(open(file, name, sizes), sizes,
              [&](const h5::Selection& slab, std::size_t first, std::size_t) {
                StopScope::check();
                slab.read_raw(values + first * rowElements(sizes));
              });
}

template <class T>
void writeNumbersAt(const h5::File& file, const std::string& name, std::size_t first,
                    std::span<const T> values) {
  if (values.empty()) return;
  file.getDataSet(name, uncached()).select({first}, {values.size()}).write_raw(values.data());
}

template <class T>
void readNumbersAt(const h5::File& file, const std::string& name, std::size_t first,
                   std::span<T> values) {
  if (values.empty()) return;
  const h5::DataSet dataset = open(file, name);
  if (dataset.getDimensions().size() != 1) throw h5::Exception(name + " has the wrong size");
  dataset.select({first}, {values.size()}).read_raw(values.data());
}

h5::DataType indexType(int bits) {
  if (bits == 8) return h5::AtomicType<std::uint8_t>();
  if (bits == 16) return h5::AtomicType<std::uint16_t>();
  return h5::AtomicType<std::uint32_t>();
}

h5::DataType stringType(std::size_t width) {
  return h5::FixedLengthStringType(width, h5::StringPadding::NullPadded, h5::CharacterSet::Utf8);
}

}  // namespace

void underHdf5Lock(const std::function<void()>& action) {
  const Hdf5Lock lock;
  action();
}

bool isSelfContained(std::int64_t dataset) {
  const hid_t creation = H5Dget_create_plist(dataset);
  const bool contained =
      H5Pget_layout(creation) != H5D_VIRTUAL && H5Pget_external_count(creation) == 0;
  H5Pclose(creation);
  return contained;
}

bool Hdf5File::isHdf5(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return false;
  return locked([&] {
    h5::FileAccessProps properties;
    properties.add(NoFileLocking());
    return H5Fis_accessible(path.string().c_str(), properties.getId()) > 0;
  });
}

Hdf5File::Hdf5File(const std::filesystem::path& path, Access access) : path_(path) {
  std::error_code unknown;
  absolute_ = std::filesystem::absolute(path, unknown);
  modified_ = std::filesystem::last_write_time(path, unknown);
  size_ = std::filesystem::file_size(path, unknown);
  locked([&] {
    h5::FileAccessProps properties;
    properties.add(NoFileLocking());
    if (access == Access::Create) {
      properties.add(h5::FileVersionBounds(H5F_LIBVER_V110, H5F_LIBVER_V110));
    } else {
      check(readAsHeldFile(properties.getId()), "no file driver");
    }
    file_ = std::make_unique<h5::File>(
        path.string(), access == Access::Create ? h5::File::Truncate : h5::File::ReadOnly,
        properties);
  });
}

Hdf5File::~Hdf5File() {
  locked([&] { file_.reset(); });
}

std::optional<std::filesystem::path> Hdf5File::currentPath() const {
  std::error_code gone;
  const bool same = std::filesystem::last_write_time(absolute_, gone) == modified_ &&
                    std::filesystem::file_size(absolute_, gone) == size_;
  return same && !gone ? std::optional(absolute_) : std::nullopt;
}

bool Hdf5File::wasOverwritten() const {
  return locked([&] { return heldFileHasChanged(file_->getId()); });
}

bool Hdf5File::has(const std::string& name) const {
  return locked([&] {
    // HDF5 fails alike for a missing group on the way and for a damaged one.
    for (std::size_t end = 0; end != std::string::npos;) {
      end = name.find('/', end + 1);
      const htri_t found = H5Lexists(file_->getId(), name.substr(0, end).c_str(), H5P_DEFAULT);
      check(found, name + " cannot be looked for");
      if (found == 0) return false;
    }
    return true;
  });
}

void Hdf5File::writeReals(const std::string& name, std::span<const double> values,
                          const Sizes& sizes, const Job& job) {
  locked([&] { writeNumbers(*file_, name, values.data(), sizes, h5::AtomicType<double>(), job); });
}

void Hdf5File::writeIndices(const std::string& name, std::span<const Index> values, int bits,
                            const Job& job) {
  locked([&] { writeNumbers(*file_, name, values.data(), {values.size()}, indexType(bits), job); });
}

void Hdf5File::createReals(const std::string& name, std::size_t count) {
  locked([&] { create(*file_, name, {count}, h5::AtomicType<double>()); });
}

void Hdf5File::createIndices(const std::string& name, std::size_t count, int bits) {
  locked([&] { create(*file_, name, {count}, indexType(bits)); });
}

void Hdf5File::writeRange(const std::string& name, std::size_t first,
                          std::span<const double> values) {
  locked([&] { writeNumbersAt(*file_, name, first, values); });
}

void Hdf5File::writeRange(const std::string& name, std::size_t first,
                          std::span<const Index> values) {
  locked([&] { writeNumbersAt(*file_, name, first, values); });
}

void Hdf5File::writeStrings(const std::string& name, std::span<const std::string> strings) {
  std::size_t width = 1;
  for (const std::string& text : strings) width = std::max(width, text.size());
  locked([&] {
    const Sizes sizes{strings.size()};
    const h5::DataType type = stringType(width);
    forEachSlab(create(*file_, name, sizes, type), sizes,
                [&](h5::Selection slab, std::size_t first, std::size_t rows) {
                  std::string padded(rows * width, '\0');
                  for (std::size_t k = 0; k < rows; ++k)
                    strings[first + k].copy(&padded[k * width], width);
                  slab.write_raw(padded.data(), type);
                });
  });
}

void Hdf5File::writeBytes(const std::string& name, std::string_view bytes, const Job& job) {
  locked([&] {
    writeNumbers(*file_, name, reinterpret_cast<const std::uint8_t*>(bytes.data()), {bytes.size()},
                 indexType(8), job);
  });
}

void Hdf5File::writeAttribute(const std::string& group, const std::string& name,
                              const std::string& text) {
  locked([&] { file_->getGroup(group).createAttribute(name, text); });
}

void Hdf5File::writeAttribute(const std::string& group, const std::string& name,
                              std::int64_t number) {
  locked([&] { file_->getGroup(group).createAttribute(name, number); });
}

void Hdf5File::copy(const Hdf5File& source, const std::string& from, const std::string& to) {
  locked([&] {
    h5::LinkCreateProps links;
    links.add(h5::CreateIntermediateGroup(true));
    const hid_t options = H5Pcreate(H5P_OBJECT_COPY);
    H5Pset_copy_object(options, H5O_COPY_WITHOUT_ATTR_FLAG);
    const herr_t status = H5Ocopy(source.file_->getId(), from.c_str(), file_->getId(), to.c_str(),
                                  options, links.getId());
    H5Pclose(options);
    check(status, from + " could not be copied from " + source.path_.string());
  });
}

void Hdf5File::flush() {
  locked([&] { file_->flush(); });
}

std::size_t Hdf5File::rows(const std::string& name) const {
  const Sizes sizes = locked([&] { return open(*file_, name).getDimensions(); });
  return sizes.empty() ? 0 : sizes[0];
}

void Hdf5File::checkSizes(const std::string& name, const Sizes& sizes) const {
  locked([&] { open(*file_, name, sizes); });
}

void Hdf5File::readReals(const std::string& name, std::span<double> values,
                         const Sizes& sizes) const {
  locked([&] { readNumbers(*file_, name, values.data(), sizes); });
}

void Hdf5File::readIndices(const std::string& name, std::span<Index> values) const {
  locked([&] { readNumbers(*file_, name, values.data(), {values.size()}); });
}

void Hdf5File::readRange(const std::string& name, std::size_t first,
                         std::span<double> values) const {
  locked([&] { readNumbersAt(*file_, name, first, values); });
}

void Hdf5File::readRange(const std::string& name, std::size_t first,
                         std::span<Index> values) const {
  locked([&] { readNumbersAt(*file_, name, first, values); });
}

std::vector<std::string> Hdf5File::readStrings(const std::string& name, std::size_t count) const {
  return locked([&] {
    const h5::DataSet dataset = open(*file_, name, {count});
    const std::size_t width = dataset.getDataType().getSize();
    std::vector<std::string> strings;
    forEachSlab(dataset, {count}, [&](const h5::Selection& slab, std::size_t, std::size_t rows) {
      std::string padded(rows * width, '\0');
      slab.read_raw(padded.data(), stringType(width));
      for (std::size_t k = 0; k < rows; ++k) {
        const std::string_view text(&padded[k * width], width);
        strings.emplace_back(text.substr(0, text.find_last_not_of('\0') + 1));
      }
    });
    return strings;
  });
}

std::string Hdf5File::readBytes(const std::string& name, std::size_t count) const {
  checkSizes(name, {count});
  std::string bytes(count, '\0');
  locked(
      [&] { readNumbers(*file_, name, reinterpret_cast<std::uint8_t*>(bytes.data()), {count}); });
  return bytes;
}

std::optional<std::int64_t> Hdf5File::numberAttribute(const std::string& group,
                                                      const std::string& name) const {
  return locked([&]() -> std::optional<std::int64_t> {
    const h5::Group holder = file_->getGroup(group);
    if (!holder.hasAttribute(name)) return std::nullopt;
    return holder.getAttribute(name).read<std::int64_t>();
  });
}

}  // namespace fibra::io
