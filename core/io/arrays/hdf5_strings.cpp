#include <cstring>
#include <fstream>
#include <set>

#include "fibra/io/arrays/hdf5_values.hpp"

// Strings of variable length lie in heaps without a checksum. HDF5 1.14 trusts them: it allocates
// whatever length is claimed, and never leaves a heap with a stretch of zeros. So both are checked.
namespace fibra::io {
namespace {

/// As stored: a length of 4 bytes, the heap's address of 8, and an index of 4.
constexpr std::size_t kReferenceBytes = 16;

template <class T>
T numberAt(const std::string& bytes, std::size_t at) {
  T number{};
  std::memcpy(&number, &bytes[at], sizeof number);
  return number;
}

/// A type that strings convert to by staying as they are stored.
Handle referenceType() {
  Handle type(H5Tcreate(H5T_OPAQUE, kReferenceBytes));
  [[maybe_unused]] static const herr_t registered = [&] {
    const Handle text(H5Tcreate(H5T_STRING, H5T_VARIABLE));
    const auto keep = [](hid_t from, hid_t to, H5T_cdata_t* step, std::size_t, std::size_t,
                         std::size_t, void*, void*, hid_t) {
      return step->command == H5T_CONV_INIT && H5Tget_size(from) != H5Tget_size(to) ? -1 : 0;
    };
    return H5Tregister(H5T_PERS_SOFT, "as stored", text, type, keep);
  }();
  return type;
}

/// A heap, and each object in it, starts with 16 bytes, of which the last 8 give its size. That of
/// object 0, the free space, includes these.
bool isWholeHeap(std::ifstream& file, std::uint64_t start, std::uint64_t fileBytes) {
  constexpr std::size_t kHeaderBytes = 16;
  std::string header(kHeaderBytes, '\0');
  file.seekg(static_cast<std::streamoff>(start)).read(header.data(), kHeaderBytes);
  const auto size = numberAt<std::uint64_t>(header, 8);
  if (!file || size > fileBytes) return false;
  for (std::uint64_t at = kHeaderBytes; at + kHeaderBytes <= size;) {
    file.read(header.data(), kHeaderBytes);
    const auto claimed = numberAt<std::uint64_t>(header, 8);
    const std::uint64_t step =
        numberAt<std::uint16_t>(header, 0) == 0 ? claimed : kHeaderBytes + (claimed + 7) / 8 * 8;
    if (!file || claimed > size || step < kHeaderBytes) return false;
    file.ignore(static_cast<std::streamsize>(step - kHeaderBytes));
    at += step;
  }
  return true;
}

void checkHeaps(const std::filesystem::path& path, hid_t object, std::size_t count,
                const ElementReader& read) {
  const Handle creation(H5Fget_create_plist(Handle(H5Iget_file_id(object))));
  std::size_t addressBytes = 0;
  std::size_t lengthBytes = 0;
  hsize_t userBlock = 0;
  checkHdf5(H5Pget_sizes(creation, &addressBytes, &lengthBytes));
  checkHdf5(H5Pget_userblock(creation, &userBlock));
  if (addressBytes != 8 || lengthBytes != 8) return;
  std::string references(count * kReferenceBytes, '\0');
  checkHdf5(read(referenceType(), references.data()));
  const std::uint64_t fileBytes = std::filesystem::file_size(path);
  std::ifstream file(path, std::ios::binary);
  std::set<std::uint64_t> heaps{0};
  for (std::size_t at = 0; at < references.size(); at += kReferenceBytes) {
    const auto heap = numberAt<std::uint64_t>(references, at + 4);
    if (numberAt<std::uint32_t>(references, at) > fileBytes ||
        (heaps.insert(heap).second && !isWholeHeap(file, userBlock + heap, fileBytes))) {
      checkHdf5(-1);
    }
  }
}

}  // namespace

std::vector<std::string> readStrings(const std::filesystem::path& path, hid_t object, hid_t type,
                                     std::size_t count, const ElementReader& read) {
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type) > 0) {
    checkHeaps(path, object, count, read);
    std::vector<char*> pointers(count);
    checkHdf5(read(type, static_cast<void*>(pointers.data())));
    for (char* text : pointers) {
      texts.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(type);
  const H5T_str_t padding = H5Tget_strpad(type);
  std::string bytes(count * width, '\0');
  checkHdf5(read(type, bytes.data()));
  for (std::size_t k = 0; k < count; ++k) {
    std::string_view text(&bytes[k * width], width);
    if (padding == H5T_STR_NULLTERM) text = text.substr(0, text.find('\0'));
    texts.emplace_back(
        text.substr(0, text.find_last_not_of(padding == H5T_STR_SPACEPAD ? ' ' : '\0') + 1));
  }
  return texts;
}

}  // namespace fibra::io
