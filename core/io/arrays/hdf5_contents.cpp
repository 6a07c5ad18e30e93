#include <algorithm>
#include <array>
#include <set>

#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/hdf5_values.hpp"
#include "fibra/io/hdf5/held_file.hpp"
#include "fibra/io/hdf5/lock.hpp"
#include "fibra/io/text/unicode.hpp"

namespace fibra::io {
namespace {

using Kind = StoredArray::Kind;

constexpr std::string_view kElsewhere =
    "lies in another file, which Fibra does not follow. Open that file itself.";

/// Empty unless it is a type of numbers.
std::string numberName(hid_t type) {
  const std::size_t bits = 8 * H5Tget_size(type);
  const H5T_class_t kind = bits > 128 ? H5T_NO_CLASS : H5Tget_class(type);
  if (kind == H5T_FLOAT) return formatted("float{}", bits);
  if (kind == H5T_ENUM) return "enum";  // As h5py stores booleans.
  return kind == H5T_INTEGER
             ? formatted("{}int{}", H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "", bits)
             : "";
}

std::optional<Handle> fieldType(hid_t type, const char* field) {
  const int index = H5Tget_class(type) == H5T_COMPOUND ? H5Tget_member_index(type, field) : -1;
  return index < 0 ? std::nullopt : std::optional(Handle(H5Tget_member_type(type, index)));
}

bool isText(hid_t type) {
  return H5Tget_class(type) == H5T_STRING && H5Tget_size(type) <= 4 * kLongestLabel;
}

/// Empty if HDF5 can undo all of the dataset's filters.
std::string filterProblem(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  for (int k = 0; k < H5Pget_nfilters(creation); ++k) {
    std::array<char, 32> name{};
    const H5Z_filter_t filter = H5Pget_filter2(creation, k, nullptr, nullptr, nullptr,
                                               name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    return formatted(
        "is compressed by the filter {} {}, which is not installed. Save it with gzip, or without "
        "compression.",
        filter, asUtf8(name.data()));
  }
  return {};
}

H5O_info2_t infoOf(hid_t object) {
  H5O_info2_t info{};
  checkHdf5(H5Oget_info3(object, &info, H5O_INFO_BASIC));
  return info;
}

StoredArray describeDataset(ArrayReader& reader, const Handle& file, hid_t dataset,
                            const std::string& name) {
  StoredArray array{.kind = Kind::Unreadable, .name = name, .problem = std::string(kElsewhere)};
  // Even asking a virtual dataset for its size opens other files.
  if (!isSelfContained(dataset)) return array;
  array.sizes = sizesOfSpace(Handle(H5Dget_space(dataset)));
  readAttributes(reader.path(), dataset, array);
  const Handle type(H5Dget_type(dataset));
  const DatasetPlace place{file, infoOf(dataset).token, name, array.sizes};
  std::array<const char*, 2> parts{"", ""};
  array.type = numberName(type);
  for (const auto& names : {std::array{"r", "i"}, std::array{"real", "imag"}}) {
    const auto real = fieldType(type, names[0]);
    const auto imaginary = fieldType(type, names[1]);
    if (!real || !imaginary || numberName(*real).empty() || numberName(*imaginary).empty())
      continue;
    parts = names;
    array.complex = true;
    array.type = "complex " + numberName(*real);
  }
  array.problem = filterProblem(dataset);
  if (!array.problem.empty()) return array;
  // The oldest AnnData files have a table of records, whose field "index" holds the labels.
  const auto index = fieldType(type, "index");
  if (!array.type.empty()) {
    array.kind = Kind::Numbers;
    array.numbers = [&reader, place, parts](bool imaginary, const NumberSink& sink) {
      streamDataset(reader, place, parts[imaginary ? 1 : 0], sink);
    };
  } else if (isText(index.value_or(type))) {
    array.kind = Kind::Texts;
    array.texts = [&reader, place, field = index ? "index" : ""](const TextSink& sink) {
      streamDataset(reader, place, field, sink);
    };
  } else {
    array.problem = "holds records or other values that are not plain numbers.";
  }
  return array;
}

/// The elements of a MATLAB cell, which its dataset refers to.
class Cell {
 public:
  Cell(ArrayReader& reader, Handle file, hid_t dataset, const StoredArray& array)
      : reader_(reader), file_(std::move(file)), name_(array.name) {
    reader.claim(array.count(), sizeof(hobj_ref_t), "the cell " + name_);
    expectLzfChunks(0);
    references_.resize(array.count());
    checkHdf5(H5Dread(dataset, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, references_.data()));
  }

  std::size_t size() const { return references_.size(); }
  Handle open(std::size_t k) const {
    return Handle(H5Rdereference2(file_, H5P_DEFAULT, H5R_OBJECT, &references_[k]));
  }

  /// Judged by the first few, as opening each takes long.
  bool holdsTexts() const {
    for (std::size_t k = 0; k < std::min<std::size_t>(size(), 100); ++k) {
      if (!textAt(k)) return false;
    }
    return size() > 0;
  }

  void streamTexts(const TextSink& sink) const {
    for (std::size_t k = 0; k < size(); ++k) {
      const auto text = textAt(k);
      text ? text->texts(sink) : sink("");
    }
  }

 private:
  std::optional<StoredArray> textAt(std::size_t k) const {
    StoredArray array;
    underHdf5Lock([&] {
      const Handle object = open(k);
      if (infoOf(object).type == H5O_TYPE_DATASET)
        array = describeDataset(reader_, file_, object, name_);
    });
    interpretAsMatlab(reader_, array);
    return array.kind == Kind::Texts && array.count() == 1 ? std::optional(array) : std::nullopt;
  }

  ArrayReader& reader_;
  Handle file_;
  std::string name_;
  Buffer<hobj_ref_t> references_;
};

class Walker {
 public:
  Walker(ArrayReader& reader, Handle file, bool matlab)
      : reader_(reader), file_(std::move(file)), matlab_(matlab) {}

  StoredArrays walk() && {
    visit(Handle(H5Oopen(file_, "/", H5P_DEFAULT)), "", 0);
    for (const auto& [token, axis, dimension] : scales_) {
      const auto name = names_.find(token);
      if (name == names_.end()) continue;
      StoredArray& array = arrays_[name->second];
      array.dimensions.resize(array.sizes.size());
      if (axis < array.sizes.size()) array.dimensions[axis] = dimension;
    }
    return std::move(arrays_);
  }

 private:
  using Links = std::vector<std::pair<std::string, H5L_type_t>>;

  void visit(const Handle& object, const std::string& name, std::size_t depth) {
    reader_.job().throwIfStopped();
    const H5O_info2_t info = infoOf(object);
    StoredArray array{.name = name};
    // Links can form a ring, so each group or cell is entered once.
    const auto mayEnter = [&] {
      return depth <= kDeepestNesting && entered_.insert(tokenOf(info)).second;
    };
    if (info.type == H5O_TYPE_GROUP) {
      readAttributes(reader_.path(), object, array);
      if (mayEnter()) visitMembers(object, name, depth);
    } else if (info.type == H5O_TYPE_DATASET) {
      array = describeDataset(reader_, file_, object, name);
      names_.try_emplace(tokenOf(info), name);
      if (!matlab_) noteAsScale(object, array);
      if (matlab_) interpretAsMatlab(reader_, array);
      if (matlab_ && !array.sizes.empty() &&
          H5Tequal(Handle(H5Dget_type(object)), H5T_STD_REF_OBJ) > 0 && mayEnter())
        visitCell(std::make_shared<const Cell>(reader_, file_, object, array), array, depth);
    }
    addArray(arrays_, std::move(array));
  }

  static std::string tokenOf(const H5O_info2_t& info) {
    return {reinterpret_cast<const char*>(&info.token), sizeof info.token};
  }

  /// A dimension scale, which is netCDF-4's coordinate, lists the axes that it belongs to.
  void noteAsScale(const Handle& dataset, StoredArray& array) {
    if (H5Aexists(dataset, "REFERENCE_LIST") <= 0) return;
    const auto name = array.textAttributes.find("NAME");
    if (name != array.textAttributes.end() &&
        name->second.starts_with("This is a netCDF dimension but not"))
      array.kind = Kind::Group;
    struct Use {
      hobj_ref_t dataset;
      unsigned axis;
    };
    const Handle attribute(H5Aopen(dataset, "REFERENCE_LIST", H5P_DEFAULT));
    const Handle stored(H5Aget_type(attribute));
    const auto reference = fieldType(stored, "dataset");
    const std::uint64_t count =
        StoredArray{.sizes = sizesOfSpace(Handle(H5Aget_space(attribute)))}.count();
    if (!reference || H5Tequal(*reference, H5T_STD_REF_OBJ) <= 0 || count == 0 ||
        scales_.size() + count > kMostArrays)
      return;
    const Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Use)));
    checkHdf5(H5Tinsert(type, "dataset", offsetof(Use, dataset), H5T_STD_REF_OBJ));
    checkHdf5(H5Tinsert(type, "dimension", offsetof(Use, axis), H5T_NATIVE_UINT));
    std::vector<Use> uses(count);
    checkHdf5(H5Aread(attribute, type, uses.data()));
    for (const Use& use : uses) {
      // The list may name a dataset that is gone.
      const hid_t user = H5Rdereference2(file_, H5P_DEFAULT, H5R_OBJECT, &use.dataset);
      if (user >= 0) scales_.emplace_back(tokenOf(infoOf(Handle(user))), use.axis, array.name);
    }
  }

  /// Soft links are passed over: their targets have names of their own.
  void visitMembers(const Handle& group, const std::string& name, std::size_t depth) {
    Links links;
    const auto note = [](hid_t, const char* member, const H5L_info2_t* link, void* state) {
      auto& found = *static_cast<Links*>(state);
      found.emplace_back(member, link->type);
      return found.size() > kMostArrays ? 1 : 0;
    };
    checkHdf5(H5Literate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &links));
    for (const auto& [member, type] : links) {
      // MATLAB keeps the elements of cells in #refs#.
      if (type == H5L_TYPE_SOFT || (matlab_ && member.starts_with('#'))) continue;
      const std::string child = childName(name, asUtf8(member));
      if (type == H5L_TYPE_HARD) {
        visit(Handle(H5Oopen(group, member.c_str(), H5P_DEFAULT)), child, depth + 1);
      } else {
        addArray(arrays_,
                 {.kind = Kind::Unreadable, .name = child, .problem = std::string(kElsewhere)});
      }
    }
  }

  void visitCell(const std::shared_ptr<const Cell>& cell, StoredArray& array, std::size_t depth) {
    array.kind = cell->holdsTexts() ? Kind::Texts : Kind::Group;
    array.texts = [cell](const TextSink& sink) { cell->streamTexts(sink); };
    for (std::size_t k = 0; array.kind == Kind::Group && k < cell->size(); ++k)
      visit(cell->open(k), childName(array.name, std::to_string(k + 1)), depth + 1);
  }

  ArrayReader& reader_;
  Handle file_;
  bool matlab_;
  StoredArrays arrays_;
  std::set<std::string> entered_;
  std::map<std::string, std::string> names_;  ///< Of the datasets, by their tokens.
  std::vector<std::tuple<std::string, unsigned, std::string>>
      scales_;  ///< A token, its axis and the scale.
};

}  // namespace

StoredArrays hdf5Contents(ArrayReader& reader, bool matlab) {
  reader.job().report({.activity = "Listing the arrays"});
  StoredArrays arrays;
  underHdf5Lock([&] {
    registerLzfFilter();
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checkHdf5(readAsHeldFile(access));
    const Handle file(H5Fopen(reader.path().string().c_str(), H5F_ACC_RDONLY, access));
    arrays = Walker(reader, file, matlab).walk();
  });
  return arrays;
}

}  // namespace fibra::io
