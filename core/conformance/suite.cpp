#include "fibra/conformance/suite.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/conformance/product_cases.hpp"
#include "fibra/reference/reference_backend.hpp"

namespace fibra::conformance {
namespace {

/// The tensor of `make`, with `edit` applied to each entry.
MakeTensor edited(const MakeTensor& make,
                  const std::function<void(std::size_t, std::span<Index>, double&)>& edit) {
  return [=] {
    const TensorPtr tensor = make();
    Coordinates entries(tensor->order());
    std::vector<Index> position(tensor->order());
    for (std::size_t e = 0; e < tensor->entryCount(); ++e) {
      for (std::size_t n = 0; n < position.size(); ++n) position[n] = tensor->indices(n)[e];
      double value = tensor->values()[e];
      edit(e, position, value);
      entries.add(position, value);
    }
    return std::make_shared<const SparseTensor>(tensor->modes(), std::move(entries));
  };
}

const char* nameOf(Precision precision) {
  return precision == Precision::Float64 ? "FP64" : "FP32";
}

class Builder {
 public:
  /// Adds the case in both precisions.
  void add(const std::string& name, const MakeTensor& make, std::size_t rank,
           double valueScale = 1) {
    for (const Precision precision : {Precision::Float64, Precision::Float32}) {
      const CpSetup setup{.rank = rank, .precision = precision, .valueScale = valueScale};
      cases.push_back({formatted("{}, rank {}, {}", name, rank, nameOf(precision)),
                       [=](const Backend& backend) {
                         compareBackends(backend, *makeReferenceBackend(), make(), setup);
                       }});
    }
  }

  /// Adds a case for each of the other CP methods, in one precision.
  void addMethods(const std::string& name, const MakeTensor& make, const CpSetup& setup) {
    for (const auto& [method, compare] :
         {std::pair{"non-negative", &compareNonNegative}, std::pair{"Poisson", &comparePoisson},
          std::pair{"row solves", &compareRowSolves}}) {
      cases.push_back(
          {formatted("{}, {}, rank {}, {}", method, name, setup.rank, nameOf(setup.precision)),
           [=](const Backend& backend) {
             compare(backend, *makeReferenceBackend(), make(), setup);
           }});
    }
  }

  void addTucker(const std::string& name, const MakeTensor& make, const TuckerSetup& setup) {
    cases.push_back({formatted("Tucker, {}, ranks {}, {}", name, formatShape(setup.ranks),
                               nameOf(setup.precision)),
                     [=](const Backend& backend) {
                       compareTucker(backend, *makeReferenceBackend(), make(), setup);
                     }});
  }

  std::vector<Case> cases;
};

void addAwkwardSizes(Builder& builder) {
  const Shape lengths{37, 5, 130, 11, 3, 17, 2, 9};
  for (std::size_t order = kMinCpOrder; order <= kMaxCpOrder; ++order) {
    const Shape shape(lengths.begin(), lengths.begin() + static_cast<std::ptrdiff_t>(order));
    builder.add(formatted("order {}", order), drawn(shape, 700), order + 4);
  }
  for (const std::size_t rank :
       {1, 2, 3, 4, 5, 8, 13, 16, 20, 24, 27, 31, 32, 33, 50, 64, 100, 131}) {
    builder.add("order 3", drawn({19, 150, 43}, 500), rank);
  }
  for (const std::size_t count : {0, 1, 31, 32, 33, 257}) {
    builder.add(formatted("{} entries", count), drawn({211, 307, 401}, count, Spread::Uniform), 6);
  }
  builder.add("modes of length 1", drawn({1, 40, 1, 7}, 100), 3);
  builder.add("a single cell", drawn({1, 1}, 1), 2);
  builder.add("lengths around powers of two", drawn({63, 64, 65, 129}, 2000, Spread::Uniform), 7);
  builder.add("nearly dense", drawn({6, 7, 8, 9}, 9000, Spread::Uniform), 9);
  builder.add("a key of 64 bits", drawn(Shape(8, 256), 900, Spread::Uniform), 2);
  builder.add("a key of 68 bits", drawn({1605, 4198, 1631, 4209, 600'000}, 1500), 1);
  builder.add("a key of 96 bits", drawn(Shape(8, 3000), 900, Spread::Uniform), 3);
}

void addSkewedData(Builder& builder) {
  builder.add("short skewed modes", drawn({300, 24, 7, 32}, 20'000), 10);
  builder.add("mostly empty slices", drawn({20'000, 9000, 50}, 300), 4);
  builder.add("one row holds most entries",
              edited(drawn({150, 400, 300}, 40'000, Spread::Uniform),
                     [](std::size_t e, std::span<Index> position, double&) {
                       if (e % 16 != 0) position[0] = 77;
                     }),
              4);
  builder.add("one fibre",
              edited(drawn({9, 9, 5000}, 3000, Spread::Uniform),
                     [](std::size_t, std::span<Index> position, double&) {
                       position[0] = position[1] = 8;
                     }),
              5);
  for (const double size : {0x1p1000, 0x1p-1000}) {
    builder.add(size > 1 ? "huge values" : "tiny values",
                edited(drawn({30, 20, 10}, 400),
                       [=](std::size_t, std::span<Index>, double& value) { value *= size; }),
                4, 1 / size);
  }
}

void addMethodCases(Builder& builder, Precision precision) {
  const auto add = [&](const std::string& name, const MakeTensor& make, std::size_t rank,
                       const Shape& ranks, double valueScale = 1) {
    builder.addMethods(name, make, {rank, precision, valueScale});
    builder.addTucker(name, make, {ranks, precision, valueScale});
  };
  add("order 2", drawn({37, 130}, 600), 6, {5, 5});
  add("order 4", drawn({37, 5, 60, 11}, 500), 7, {3, 2, 5, 4});
  add("order 5", drawn({37, 5, 30, 11, 3}, 400), 3, {2, 3, 1, 5, 2});
  add("order 8", drawn({7, 5, 13, 11, 3, 7, 2, 9}, 200), 2, {2, 1, 3, 2, 1, 2, 2, 2});
  const MakeTensor third = drawn({19, 70, 43}, 300);
  add("order 3", third, 1, {1, 1, 1});
  add("order 3", third, 13, {7, 9, 3});
  add("order 3", third, 32, {16, 16, 16});
  add("order 3", third, 37, {2, 37, 20});
  add("order 3", drawn({5, 30, 9}, 150), 70, {4, 70, 3});
  add("no entries", drawn({21, 30, 40}, 0), 4, {2, 3, 2});
  add("modes of length 1", drawn({1, 40, 1, 7}, 100), 2, {1, 3, 1, 3});
  add("mostly empty slices", drawn({3000, 900, 50}, 200), 4, {4, 3, 2});
  add("one row holds most entries",
      edited(drawn({50, 200, 150}, 20'000, Spread::Uniform),
             [](std::size_t e, std::span<Index> position, double&) {
               if (e % 16 != 0) position[0] = 27;
             }),
      2, {2, 3, 2});
  add("huge values",
      edited(third, [](std::size_t, std::span<Index>, double& value) { value *= 0x1p60; }), 5,
      {2, 2, 3}, 0x1p-60);
}

void refusesFactorsBeyondTheLimit(const Backend& backend) {
  const CpSetup setup{.rank = 32, .memoryLimit = 1 << 20};
  try {
    backend.prepareCp(drawn({50'000, 10, 10}, 100)(), setup, {});
  } catch (const DoesNotFit&) {
    return;
  }
  throw Error("12 MiB of factors were accepted under a limit of 1 MiB");
}

}  // namespace

std::vector<Case> suite() {
  Builder builder;
  addAwkwardSizes(builder);
  addSkewedData(builder);
  builder.cases.push_back(
      {"factors beyond the memory limit are refused", refusesFactorsBeyondTheLimit});
  return builder.cases;
}

std::vector<Case> methodSuite() {
  Builder builder;
  for (const Precision precision : {Precision::Float64, Precision::Float32})
    addMethodCases(builder, precision);
  return builder.cases;
}

std::vector<Case> productSuite() {
  std::vector<Case> cases = kernelCases();
  for (Case& more : tensorProductCases()) cases.push_back(std::move(more));
  for (Case& more : mttkrpCases()) cases.push_back(std::move(more));
  return cases;
}

}  // namespace fibra::conformance
