#include "fibra/io/arrays/binsparse_descriptor.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "fibra/base/formatted.hpp"
#include "fibra/io/binary/array_reader.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

using Json = nlohmann::json;
using Level = BinsparseDescriptor::Level;

[[noreturn]] void fail(std::string_view problem) {
  throw BadLine(formatted("its Binsparse descriptor {}", problem));
}

void setPredefinedLevels(BinsparseDescriptor& descriptor) {
  constexpr Level kDense{false, 1};
  constexpr Level kSparse{true, 1};
  constexpr Level kPairs{true, 2};
  static const std::map<std::string, std::vector<Level>> kFormats{
      {"DVEC", {kDense}},          {"CVEC", {kSparse}},          {"DMAT", {kDense, kDense}},
      {"DMATR", {kDense, kDense}}, {"DMATC", {kDense, kDense}},  {"CSR", {kDense, kSparse}},
      {"CSC", {kDense, kSparse}},  {"DCSR", {kSparse, kSparse}}, {"DCSC", {kSparse, kSparse}},
      {"COO", {kPairs}},           {"COOR", {kPairs}},           {"COOC", {kPairs}}};
  const auto found = kFormats.find(descriptor.format);
  if (found == kFormats.end())
    fail(formatted("has the unknown format {}.", excerpt(descriptor.format)));
  descriptor.levels = found->second;
  if (descriptor.format.ends_with('C')) std::ranges::reverse(descriptor.modeOrder);
}

void setCustomLevels(BinsparseDescriptor& descriptor, const Json& custom) {
  for (const Json* level = &custom.at("level"); level->at("level_desc") != "element";
       level = &level->at("level")) {
    const std::string kind = level->at("level_desc");
    if (kind != "dense" && kind != "sparse")
      fail(formatted("has the unknown level {}.", excerpt(kind)));
    const double modes = level->at("rank");
    if (modes < 1 || modes > kMaxOrder) fail("has a level of an impossible rank.");
    descriptor.levels.push_back({kind == "sparse", static_cast<std::size_t>(modes)});
  }
  if (!custom.contains("transpose")) return;
  const std::vector<double> order = custom.at("transpose");
  if (!std::ranges::is_permutation(
          order, std::vector<double>(descriptor.modeOrder.begin(), descriptor.modeOrder.end())))
    fail("has a transpose that does not list each mode once.");
  descriptor.modeOrder.assign(order.begin(), order.end());
}

/// The value of an optional key, which is not copied whole as `Json::value` would.
template <class T>
T optional(const Json& json, const char* key, const T& otherwise) {
  return json.contains(key) ? json.at(key).get<T>() : otherwise;
}

BinsparseDescriptor descriptorOf(const Json& json) {
  const auto version = optional<std::string>(json, "version", "0.1");
  if (version != "0.1" && !version.starts_with("0.1."))
    fail(formatted("is of version {}, and Fibra reads 0.1.", excerpt(version)));
  BinsparseDescriptor descriptor;
  descriptor.shape = checkedShape(json.at("shape").get<std::vector<double>>());
  descriptor.modeOrder.resize(descriptor.shape.size());
  std::iota(descriptor.modeOrder.begin(), descriptor.modeOrder.end(), 0);
  descriptor.format = json.contains("custom") ? "custom" : json.at("format").get<std::string>();
  json.contains("custom") ? setCustomLevels(descriptor, json.at("custom"))
                          : setPredefinedLevels(descriptor);
  std::size_t modes = 0;
  for (const Level& level : descriptor.levels) modes += level.modes;
  if (modes != descriptor.shape.size())
    fail(formatted("has a format of {} modes, and a shape of {}.", modes, descriptor.shape.size()));

  if (json.contains("number_of_stored_values")) {
    descriptor.storedValues =
        parseWhole(formatted("{}", json.at("number_of_stored_values").get<double>()),
                   std::uint64_t{1} << 53, "the number of stored values");
  }
  const std::string type = json.at("data_types").at("values");
  descriptor.iso = type.find("iso[") != std::string::npos;
  descriptor.complex = type.find("complex[") != std::string::npos;
  descriptor.hasFill = optional(json, "fill", false);
  const double base = optional(json, "index_base", 0.0);
  if (base != 0 && base != 1) fail("has an index base that is neither 0 nor 1.");
  descriptor.indexBase = static_cast<unsigned>(base);
  const auto structure = optional<std::string>(json, "structure", "general");
  if (structure.starts_with("symmetric") || structure.starts_with("hermitian"))
    descriptor.mirrorSign = 1;
  if (structure.starts_with("skew_symmetric")) descriptor.mirrorSign = -1;
  if (descriptor.mirrorSign == 0 && structure != "general")
    fail(formatted("has the unknown structure {}.", excerpt(structure)));
  if (descriptor.mirrorSign != 0 && (modes != 2 || descriptor.shape[0] != descriptor.shape[1]))
    fail("has a symmetry, but not the shape of a square matrix.");
  return descriptor;
}

}  // namespace

BinsparseDescriptor parseBinsparse(const std::string& json) {
  const Json parsed = Json::parse(json, nullptr, false);
  if (parsed.is_discarded()) fail("is not JSON.");
  try {
    return descriptorOf(parsed.at("binsparse"));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    fail(formatted("is incomplete:{}.", cause.substr(cause.find(']') + 1)));
  }
}

}  // namespace fibra::io
