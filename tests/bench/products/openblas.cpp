#include "contender.hpp"

namespace fibra::bench {
namespace {

constexpr int kRowMajor = 101;
constexpr int kNotTransposed = 111;
constexpr int kTransposed = 112;
constexpr int kUpper = 121;

}  // namespace

Contenders openBlasProduct(const Library& openBlas, const Matrix& a, bool transposeA,
                           const Matrix& b, Matrix& c) {
  const int width = static_cast<int>(b.columns());
  const int inner = static_cast<int>(b.rows());
  const auto general = [&, transposeA, width, inner] {
    openBlas.call("cblas_dgemm", kRowMajor, transposeA ? kTransposed : kNotTransposed,
                  kNotTransposed, static_cast<int>(c.rows()), width, inner, 1.0, a.values().data(),
                  static_cast<int>(a.columns()), b.values().data(), width, 0.0, c.values().data(),
                  width);
  };
  const auto symmetric = [&, width, inner] {
    openBlas.call("cblas_dsyrk", kRowMajor, kUpper, kTransposed, width, inner, 1.0,
                  a.values().data(), width, 0.0, c.values().data(), width);
    for (std::size_t i = 0; i < c.rows(); ++i) {
      for (std::size_t j = 0; j < i; ++j) c(i, j) = c(j, i);
    }
  };
  Contenders contenders{writingTo(c, "OpenBLAS", general)};
  if (transposeA && &a == &b) contenders.push_back(writingTo(c, "OpenBLAS", symmetric));
  return contenders;
}

}  // namespace fibra::bench
