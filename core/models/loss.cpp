#include "fibra/models/loss.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/models/cp_model.hpp"

namespace fibra {

const Loss kSquaredError{"Squared error", "the value less the model’s", -HUGE_VAL,
                         [](double x, double m) { return x - m; },
                         [](const Model& model, std::size_t mode, const Job& job) {
                           return model.sliceSquares(mode, job);
                         }};

const Loss kPoissonDeviance{
    "Deviance", "the signed root of the deviance", 0,
    [](double x, double m) {
      constexpr double kLeastRate = 1e-10;  // Keeps it finite where m is zero and x is not.
      const double surprise = x > 0 ? x * std::log(x / std::max(m, kLeastRate)) : 0;
      return std::copysign(std::sqrt(2 * std::max(surprise - x + m, 0.0)), x - m);
    },
    [](const Model& model, std::size_t mode, const Job& /*job*/) {
      std::vector<double> sums = dynamic_cast<const CpModel&>(model).sliceSums(mode);
      for (double& sum : sums) sum *= 2;
      return sums;
    }};

}  // namespace fibra
