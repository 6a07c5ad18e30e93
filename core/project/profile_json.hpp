#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fibra/base/profile.hpp"

/// A profile in the manifest.
namespace fibra {

nlohmann::json kernelsJson(const std::vector<KernelTotal>& kernels);
std::vector<KernelTotal> kernelsOf(const nlohmann::json& json);

nlohmann::json profileJson(const Profile& profile);
Profile profileOf(const nlohmann::json& json);

}  // namespace fibra
