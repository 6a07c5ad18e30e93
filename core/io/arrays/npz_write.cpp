#include <zip.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <system_error>

#include "fibra/base/formatted.hpp"
#include "fibra/base/packed_texts.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/io/arrays/array_files.hpp"
#include "fibra/io/arrays/stored_labels.hpp"
#include "fibra/io/assembly.hpp"
#include "fibra/io/binary/npy_header.hpp"
#include "fibra/io/text/unicode.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;
using io::Sizes;

/// A .npy member, whose bytes are made as libzip asks for them.
struct Member {
  std::string name;
  std::string pending;  ///< At first, the header.
  std::uint64_t count = 0;
  std::size_t elementBytes = 0;
  /// Sets the bytes of an element, which are zeros before.
  std::function<void(std::uint64_t element, char* bytes)> fill;
  bool compress = true;
  std::uint64_t size = pending.size() + count * elementBytes;
  std::uint64_t done = 0;

  std::size_t read(char* bytes, std::size_t wanted) {
    if (pending.empty()) {
      const std::uint64_t next = std::min<std::uint64_t>(count - done, wanted / elementBytes + 1);
      pending.resize(next * elementBytes);
      for (std::uint64_t k = 0; k < next; ++k) fill(done++, &pending[k * elementBytes]);
    }
    const std::size_t given = pending.copy(bytes, wanted);
    pending.erase(0, given);
    return given;
  }
};

zip_int64_t serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  Member& member = *static_cast<Member*>(state);
  switch (command) {
    case ZIP_SOURCE_READ:
      return static_cast<zip_int64_t>(member.read(static_cast<char*>(data), length));
    case ZIP_SOURCE_STAT: {
      auto* facts = static_cast<zip_stat_t*>(data);
      facts->size = member.size;
      facts->valid |= ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    }
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_READABLE;
    default:
      return 0;
  }
}

class NpzWriter {
 public:
  void addReals(const std::string& name, std::span<const double> values, const Sizes& sizes) {
    add(name, "<f8", sizes, 8,
        [values](std::uint64_t k, char* bytes) { std::memcpy(bytes, &values[k], 8); });
  }

  void addWholes(const std::string& name, const Sizes& sizes, bool wide,
                 const std::function<std::uint64_t(std::uint64_t)>& element) {
    add(name, wide ? "<i8" : "<i4", sizes, wide ? 8 : 4,
        [element, wide](std::uint64_t k, char* bytes) {
          const std::uint64_t number = element(k);
          std::memcpy(bytes, &number, wide ? 8 : 4);
        });
  }

  /// A single value, given as its bytes.
  void addScalar(const std::string& name, std::string_view type, std::string_view value) {
    add(name, type, {}, value.size(),
        [value](std::uint64_t, char* bytes) { value.copy(bytes, value.size()); });
  }

  void addWord(const std::string& name, std::u32string_view word) {
    addScalar(name, formatted("<U{}", word.size()),
              {reinterpret_cast<const char*>(word.data()), sizeof(char32_t) * word.size()});
  }

  /// In NumPy's Unicode type, which needs no pickle.
  void addModes(const Modes& modes) {
    if (io::hasNames(modes))
      addTexts("mode_names", std::make_shared<const std::vector<std::string>>(io::namesOf(modes)));
    for (std::size_t n = 0; n < modes.size(); ++n) {
      if (!modes[n].labels) continue;
      const std::string name = formatted("labels_{}", n);
      if (!needsPacking(*modes[n].labels)) {
        addTexts(name, modes[n].labels);
        continue;
      }
      const auto packed = std::make_shared<const PackedTexts>(packTexts(*modes[n].labels));
      add(name + "_text", "|u1", {packed->bytes.size()}, 1,
          [packed](std::uint64_t k, char* byte) { *byte = packed->bytes[k]; });
      addWholes(name + "_lengths", {modes[n].length}, false,
                [packed](std::uint64_t k) { return packed->lengths[k]; });
    }
  }

  void write(const fs::path& path, const Job& job) {
    replaceFile(path, [&](const fs::path& sibling) {
      std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
          zip_open(sibling.string().c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
      if (!archive) throw std::system_error(errno, std::generic_category());
      const auto check = [&](zip_int64_t status) {
        job.throwIfStopped();
        if (status < 0)
          throw Error(
              formatted("Cannot write {}: {}.", path.string(), zip_strerror(archive.get())));
        return status;
      };
      for (Member& member : members_) {
        const zip_int64_t index =
            check(zip_file_add(archive.get(), (member.name + ".npy").c_str(),
                               zip_source_function(archive.get(), serve, &member), 0));
        check(zip_set_file_compression(archive.get(), index,
                                       member.compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 1));
      }
      watch(archive.get(), job);
      // Closing does the writing, and frees the archive unless it fails.
      zip_t* const closing = archive.release();
      if (zip_close(closing) == 0) return;
      archive.reset(closing);
      check(-1);
    });
  }

 private:
  void add(const std::string& name, std::string_view type, const Sizes& sizes,
           std::size_t elementBytes, std::function<void(std::uint64_t, char*)> fill) {
    // Factors do not compress.
    members_.push_back({name, io::npyPreamble(type, sizes), io::StoredArray{.sizes = sizes}.count(),
                        elementBytes, std::move(fill), type != "<f8" || sizes.size() < 2});
  }

  void addTexts(const std::string& name,
                const std::shared_ptr<const std::vector<std::string>>& texts) {
    std::size_t width = 1;
    for (const std::string& text : *texts) width = std::max(width, io::codePointsOf(text).size());
    add(name, formatted("<U{}", width), {texts->size()}, 4 * width,
        [texts](std::uint64_t k, char* bytes) {
          const std::u32string points = io::codePointsOf((*texts)[k]);
          std::copy_n(reinterpret_cast<const char*>(points.data()), 4 * points.size(), bytes);
        });
  }

  static void watch(zip_t* archive, const Job& job) {
    void* const state = const_cast<Job*>(&job);
    zip_register_progress_callback_with_state(
        archive, 0.001,
        [](zip_t*, double fraction, void* self) {
          static_cast<const Job*>(self)->report({"Writing", fraction});
        },
        nullptr, state);
    zip_register_cancel_callback_with_state(
        archive,
        [](zip_t*, void* self) {
          return static_cast<const Job*>(self)->stop.stop_requested() ? 1 : 0;
        },
        nullptr, state);
  }

  std::deque<Member> members_;
};

}  // namespace

bool suitsSciPy(const SparseTensor& tensor) {
  return !tensor.hasUnknownCells() || io::suitsDenseForm(tensor);
}

// SciPy ignores the fill value. So unknown cells are listed as NaN or, if they are too many, the
// format is named in capitals, which pydata/sparse takes and SciPy refuses.
void writeNpz(const SparseTensor& tensor, const fs::path& path, const Job& job) {
  const bool unknown = tensor.hasUnknownCells();
  const SparseTensor listed =
      unknown && suitsSciPy(tensor)
          ? SparseTensor::full(tensor.modes(), io::denseValues(tensor, NAN, false))
          : tensor;
  const Shape shape = listed.shape();
  const std::uint64_t count = listed.entryCount();
  const bool wide = std::max<std::uint64_t>(std::ranges::max(shape), count) > INT32_MAX;
  const bool byRows = !unknown && shape.size() == 2 && shape[0] <= 4 * count + (1 << 20);
  const double fill = tensor.absentUnknown() ? NAN : 0;
  NpzWriter archive;
  archive.addWord("format", byRows ? U"csr" : suitsSciPy(tensor) ? U"coo" : U"COO");
  archive.addScalar("_is_array", "|b1", "\1");
  archive.addWholes("shape", {shape.size()}, true, [&](std::uint64_t n) { return shape[n]; });
  archive.addReals("fill_value", {&fill, 1}, {});
  archive.addReals("data", listed.values(), {count});
  if (byRows) {
    archive.addWholes("compressed_axes", {1}, true, [](std::uint64_t) { return 0; });
    archive.addWholes("indptr", {shape[0] + std::uint64_t{1}}, wide,
                      [offsets = listed.sliceOffsets()](std::uint64_t i) { return offsets[i]; });
    archive.addWholes("indices", {count}, wide,
                      [columns = listed.indices(1)](std::uint64_t e) { return columns[e]; });
  } else {
    std::vector<std::span<const Index>> columns(shape.size());
    for (std::size_t n = 0; n < shape.size(); ++n) columns[n] = listed.indices(n);
    archive.addWholes("coords", {shape.size(), count}, wide,
                      [columns, count](std::uint64_t k) { return columns[k / count][k % count]; });
  }
  archive.addModes(listed.modes());
  archive.write(path, job);
}

void writeNpz(const Model& model, const fs::path& path, const Job& job) {
  NpzWriter archive;
  const auto values = model.partValues();
  for (std::size_t k = 0; const ModelPart& part : model.parts())
    archive.addReals(part.name, values[k++], {part.shape.begin(), part.shape.end()});
  for (std::size_t n = 0; const Matrix& factor : model.factors)
    archive.addReals(formatted("factor_{}", n++), factor.values(),
                     {factor.rows(), factor.columns()});
  archive.addModes(model.modes);
  archive.write(path, job);
}

}  // namespace fibra
