#include "fibra/io/arrays/catalogue.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/netcdf_values.hpp"
#include "fibra/io/arrays/stored_labels.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

using Rank = Catalogue::Rank;
using EntryList = std::vector<const Catalogue::Entry*>;

Rank rankOf(const StoredArray& array) {
  if (array.type.empty()) return Rank::NotNumbers;
  if (array.count() <= 1) return Rank::Number;
  return std::ranges::max(array.sizes) == array.count() ? Rank::Vector : Rank::Tensor;
}

std::string listOf(const EntryList& entries, std::size_t most) {
  std::string text;
  for (std::size_t k = 0; k < std::min(entries.size(), most); ++k)
    text += formatted("{}{} ({})", k == 0 ? "" : "; ", entries[k]->key, entries[k]->description);
  if (entries.size() > most) text += formatted("; and {} more", formatCount(entries.size() - most));
  return text;
}

/// "/Problem/A" and MATLAB's "Problem.A" also name "Problem/A".
std::string plainKey(std::string key) {
  std::ranges::replace(key, '.', '/');
  return key.erase(0, key.find_first_not_of('/'));
}

}  // namespace

const StoredArray* Catalogue::find(const std::string& group, std::string_view member) const {
  const auto found = arrays_.find(childName(group, member));
  return found == arrays_.end() ? nullptr : &found->second;
}

const StoredArray& Catalogue::need(const std::string& group, std::string_view member) const {
  if (const StoredArray* array = find(group, member)) return *array;
  throw BadLine(formatted("it has no array {}, which its layout needs.", childName(group, member)));
}

void Catalogue::add(Entry entry) {
  std::erase(entry.parts, nullptr);
  taken_.insert(entry.parts.begin(), entry.parts.end());
  if (entry.key.empty()) {
    entry.key = "/";
    entry.rank = Rank::Main;
  }
  entries_.push_back(std::move(entry));
}

void Catalogue::addDenseArrays(const std::string& format, const Labeller& modesFor,
                               std::string_view main) {
  std::set<std::string> coordinates;
  for (const auto& [name, array] : arrays_) {
    for (const std::string& dimension : array.dimensions) {
      if (dimension != name) coordinates.insert(dimension);
    }
  }
  for (const auto& [name, array] : arrays_) {
    const bool numbers = array.kind == StoredArray::Kind::Numbers;
    if (taken_.contains(&array) || isPackedLabels(name) ||
        (!numbers && array.kind != StoredArray::Kind::Unreadable))
      continue;
    const auto read = [this, &array, numbers, format, modesFor] {
      if (!numbers) failArray(array, array.problem);
      const Shape shape = shapeOf(array);
      Buffer<double> values = reader_.values(array);
      unpackNetCdf(*this, array, values);
      reader_.report().format = formatted("{}, dense {}", format, array.type);
      reader_.finishDense(modesFor(array.name, shape), std::move(values), array.firstModeFastest);
    };
    const bool demoted =
        coordinates.contains(name) || std::ranges::any_of(demoted_, [&](const std::string& group) {
          return array.name.starts_with(group);
        });
    add({name,
         numbers ? "dense, " + formatSizes(array.sizes) : "cannot be read",
         name == main ? Rank::Main
         : demoted    ? Rank::Number
                      : rankOf(array),
         {&array},
         read});
  }
}

const Catalogue::Entry& Catalogue::chosen() {
  constexpr std::size_t kMostOptions = 1000;
  if (entries_.empty()) throw BadLine("it holds no array of numbers.");
  std::ranges::stable_sort(entries_, [](const Entry& a, const Entry& b) {
    return std::tie(b.rank, a.key) < std::tie(a.rank, b.key);
  });
  const std::string& wanted = reader_.options().array;
  const Entry& first = entries_.front();
  if (!wanted.empty()) {
    auto named = std::ranges::find(entries_, wanted, &Entry::key);
    if (named == entries_.end()) {
      named = std::ranges::find(entries_, plainKey(wanted),
                                [](const Entry& entry) { return plainKey(entry.key); });
    }
    if (named != entries_.end()) return *named;
  } else if (entries_.size() == 1 || entries_[1].rank < first.rank ||
             first.rank == Rank::NotNumbers) {
    EntryList others;
    for (const Entry& entry : std::span(entries_).subspan(1)) {
      if (entry.rank != Rank::Number) others.push_back(&entry);
    }
    if (!others.empty()) {
      reader_.warn(formatted("{} was read. The option \"array\" picks another: {}.",
                             first.key == "/" ? "The main array" : first.key, listOf(others, 3)));
    }
    return first;
  }

  EntryList listed;
  std::vector<NeedsChoice::Option> options;
  for (const Entry& entry : entries_) {
    listed.push_back(&entry);
    if (options.size() < kMostOptions)
      options.push_back({entry.key, entry.key + ": " + entry.description});
  }
  throw NeedsChoice(
      formatted("{}: it holds {}. Choose one: {}.", reader_.path().string(),
                wanted.empty() ? "several arrays" : formatted("no array \"{}\"", wanted),
                listOf(listed, 30)),
      "array", std::move(options));
}

void Catalogue::readChosen() {
  const Entry& entry = chosen();
  std::uint64_t numbers = 0;
  for (const StoredArray* part : entry.parts) numbers += part->count();
  reader_.expect(numbers);
  entry.read();
}

std::string groupOf(const std::string& name) {
  const std::size_t slash = name.rfind('/');
  return name.substr(0, slash == std::string::npos ? 0 : slash);
}

void addArray(StoredArrays& arrays, StoredArray array) {
  if (arrays.size() > kMostArrays) {
    throw BadLine(formatted(
        "it holds more than {} arrays, the limit. Save the one that you need in a file of its own.",
        formatCount(kMostArrays)));
  }
  const std::string name = array.name;
  arrays.insert_or_assign(name, std::move(array));
}

}  // namespace fibra::io
