#include <zip.h>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/binary/npy.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/io/text/unicode.hpp"

namespace fibra::io {
namespace {

using Archive = std::shared_ptr<zip_t>;

class MemberBytes : public ByteInput {
 public:
  MemberBytes(Archive archive, zip_uint64_t index)
      : archive_(std::move(archive)), file_(zip_fopen_index(archive_.get(), index, 0), zip_fclose) {
    if (!file_)
      throw BadLine(formatted("a member cannot be read: {}.", zip_strerror(archive_.get())));
  }

 private:
  std::size_t read(char* bytes, std::size_t count) override {
    std::size_t filled = 0;
    while (filled < count) {
      const zip_int64_t found = zip_fread(file_.get(), bytes + filled, count - filled);
      if (found < 0) throw BadLine(formatted("it is damaged: {}.", zip_file_strerror(file_.get())));
      if (found == 0) break;
      filled += found;
    }
    return filled;
  }

  Archive archive_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
};

}  // namespace

StoredArrays zipContents(ArrayReader& reader) {
  zip_t* opened = zip_open(reader.path().string().c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr)
    throw BadLine("the ZIP archive is damaged or cut short. Copy or save it again.");
  const Archive archive(opened, zip_discard);
  StoredArrays arrays;
  for (zip_int64_t k = 0; k < zip_get_num_entries(opened, 0); ++k) {
    reader.job().throwIfStopped();
    zip_stat_t member;
    if (zip_stat_index(opened, k, 0, &member) != 0) throw BadLine("the ZIP archive is damaged.");
    std::string name = asUtf8(member.name);
    if (name.starts_with("xl/") || name == "content.xml")
      throw BadLine(std::string(kWorkbookAdvice));
    // macOS adds a twin of each file that it packs.
    if (!name.ends_with(".npy") || name.starts_with("__MACOSX/")) continue;
    reader.claimListed(member.size, 0, formatted("{}, of {},", name, formatBytes(member.size)));
    name.resize(name.size() - 4);
    StoredArray array = describeNpy(
        [archive, k] { return std::make_unique<MemberBytes>(archive, k); },
        [name] {
          throw BadLine(formatted("{} is longer than its header says. The file is damaged.", name));
        });
    array.name = name;
    addArray(arrays, std::move(array));
  }
  if (arrays.empty())
    throw BadLine("it is a ZIP archive without NumPy arrays. Unpack it, and open what it holds.");
  return arrays;
}

}  // namespace fibra::io
