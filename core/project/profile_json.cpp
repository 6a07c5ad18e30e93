#include "fibra/project/profile_json.hpp"

#include <nlohmann/json.hpp>

namespace fibra {
namespace {

using Json = nlohmann::json;

Json ceilingsJson(const std::optional<Ceilings>& ceilings) {
  if (!ceilings) return {};
  return {{"bytes_per_second", ceilings->bytesPerSecond},
          {"double_flops", ceilings->doubleFlops},
          {"single_flops", ceilings->singleFlops},
          {"link_bytes_per_second", ceilings->linkBytesPerSecond}};
}

std::optional<Ceilings> ceilingsOf(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return Ceilings{json.at("bytes_per_second"), json.at("double_flops"), json.at("single_flops"),
                  json.at("link_bytes_per_second")};
}

}  // namespace

Json kernelsJson(const std::vector<KernelTotal>& kernels) {
  Json json = Json::array();
  for (const KernelTotal& kernel : kernels) {
    json.push_back({{"name", kernel.name},
                    {"calls", kernel.calls},
                    {"seconds", kernel.seconds},
                    {"bytes", kernel.bytes},
                    {"flops", kernel.flops},
                    {"reread_bytes", kernel.rereadBytes},
                    {"copy", kernel.kind == EventKind::Copy},
                    {"on_gpu", kernel.onGpu}});
  }
  return json;
}

std::vector<KernelTotal> kernelsOf(const Json& json) {
  std::vector<KernelTotal> kernels;
  for (const Json& kernel : json) {
    // Format 1 has the first five.
    kernels.push_back({kernel.at("name"), kernel.at("calls"), kernel.at("seconds"),
                       kernel.at("bytes"), kernel.at("flops"),
                       kernel.value("reread_bytes", std::uint64_t{0}),
                       kernel.value("copy", false) ? EventKind::Copy : EventKind::Kernel,
                       kernel.value("on_gpu", false)});
  }
  return kernels;
}

Json profileJson(const Profile& profile) {
  return {{"device", profile.device},         {"single_precision", profile.singlePrecision},
          {"seconds", profile.seconds},       {"kernels", kernelsJson(profile.kernels)},
          {"cpu", ceilingsJson(profile.cpu)}, {"gpu", ceilingsJson(profile.gpu)}};
}

Profile profileOf(const Json& json) {
  return {json.at("device"),          json.at("single_precision"),
          json.at("seconds"),         kernelsOf(json.at("kernels")),
          ceilingsOf(json.at("cpu")), ceilingsOf(json.at("gpu"))};
}

}  // namespace fibra
