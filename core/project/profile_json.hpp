#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fibra/base/profile.hpp"

/// A profile in the manifest.
namespace fibra {

nlohmann::json kernelsJson(const std::vector<KernelTotal>& kernels);
std::vector<KernelTotal> kernelsOf(const nlohmann::json& json);

nlohmann::json ceilingsJson(const std::optional<Ceilings>& ceilings);
std::optional<Ceilings> ceilingsOf(const nlohmann::json& json);

/// The seconds that were expected on each device.
nlohmann::json estimateJson(const DeviceReason& reason);

nlohmann::json profileJson(const Profile& profile);
Profile profileOf(const nlohmann::json& json);

}  // namespace fibra
