#include "fibra/project/profile_json.hpp"

#include <nlohmann/json.hpp>

namespace fibra {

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

Json estimateJson(const DeviceReason& reason) {
  Json json = Json::object();
  if (reason.cpuSeconds) json["cpu"] = *reason.cpuSeconds;
  if (reason.gpuSeconds) json["gpu"] = *reason.gpuSeconds;
  return json;
}

Json profileJson(const Profile& profile) {
  Json json{{"device", profile.device},         {"single_precision", profile.singlePrecision},
            {"seconds", profile.seconds},       {"kernels", kernelsJson(profile.kernels)},
            {"cpu", ceilingsJson(profile.cpu)}, {"gpu", ceilingsJson(profile.gpu)}};
  if (const DeviceReason& reason = profile.deviceReason; !reason.text.empty())
    json.update({{"device_reason", reason.text}, {"device_estimate", estimateJson(reason)}});
  return json;
}

Profile profileOf(const Json& json) {
  const Json estimate = json.value("device_estimate", Json::object());
  const auto secondsOn = [&](const char* device) {
    return estimate.contains(device) ? std::optional(estimate.at(device).get<double>())
                                     : std::nullopt;
  };
  return {json.at("device"),
          json.at("single_precision"),
          json.at("seconds"),
          kernelsOf(json.at("kernels")),
          ceilingsOf(json.at("cpu")),
          ceilingsOf(json.at("gpu")),
          {json.value("device_reason", ""), secondsOn("cpu"), secondsOn("gpu")}};
}

}  // namespace fibra
