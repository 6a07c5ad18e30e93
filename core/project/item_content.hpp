#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <variant>

#include "fibra/io/hdf5/file.hpp"
#include "fibra/project/item.hpp"
#include "fibra/records/validation.hpp"
#include "fibra/tensor/attribute.hpp"

namespace fibra {

/// The project file no longer gives an item's data.
class UnreadableData : public Error {
 public:
  using Error::Error;
};

struct StoredPlace {
  std::filesystem::path file;
  std::string group;

  bool operator==(const StoredPlace&) const = default;
};

/// Bulk data: in memory, or still in the project file that it was opened from. That file is held
/// open, so it stays readable when a save replaces it.
template <class Held>
class Stored {
 public:
  using Data = Held;

  explicit Stored(Data data) : data_(std::move(data)) {}
  Stored(std::shared_ptr<const io::Hdf5File> file, std::string group)
      : file_(std::move(file)), group_(std::move(group)) {}

  /// `item` gives the sizes to expect.
  Data load(const Item& item) const;
  /// Data that nobody has asked for goes from file to file without being decoded. Throws
  /// `UnreadableData` if it cannot.
  void store(const Item& item, io::Hdf5File& file, const std::string& group, const Job& job) const;
  /// Where another program can read it, if it came from a file that has not been replaced since.
  std::optional<StoredPlace> place() const;
  /// Those of data that is still in its file, without the data. Otherwise nothing.
  std::optional<Modes> modesInFile(const Shape& shape) const;

 private:
  [[noreturn]] void failUnreadable(const Item& item, const std::exception& cause) const;

  std::shared_ptr<const io::Hdf5File> file_;
  std::string group_;
  mutable std::timed_mutex mutex_;
  mutable std::optional<Data> data_;
};

class ItemContent : public Stored<std::variant<TensorPtr, ModelPtr>> {
 public:
  using Stored::Stored;
};

class SweepContent : public Stored<std::vector<ModelPtr>> {
 public:
  using Stored::Stored;
};

class AttributeContent : public Stored<ModeAttributes> {
 public:
  using Stored::Stored;
};

class ValidationContent : public Stored<ValidationPtr> {
 public:
  using Stored::Stored;
};

class TimelineContent : public Stored<TimelinePtr> {
 public:
  using Stored::Stored;
};

}  // namespace fibra
