#include "fibra/gpu/methods/sorted_tensor.hpp"
#include "fibra/gpu/methods/workspaces.hpp"
#include "fibra/gpu/products/launchers.hpp"

namespace fibra::gpu {
namespace {

template <class T>
class Tucker final : public TuckerWorkspace {
 public:
  Tucker(SortedPlan plan, const Device& device, Trace* trace)
      : plan_(std::move(plan)),
        factors_({plan_.shape, plan_.columns, plan_.spareBytes(),
                  [this](std::size_t mode) {
                    if (keptMode_ != mode) keptMode_.reset();
                  }},
                 device, trace),
        tensor_(plan_, factors_, trace),
        panel_(Place::Device, plan_.workBytes, "panel of Y", trace),
        directions_(Place::Device, plan_.directionCells * sizeof(T), "directions", trace),
        share_(Place::Device, plan_.directionCells * sizeof(T), "cross product", trace),
        cross_(Place::Device, plan_.directionCells * sizeof(double), "cross product", trace),
        backup_(Place::Device, plan_.backupBytes, "old factor", trace),
        staging_(Place::Pinned, cross_.bytes(), "directions", trace) {}

  void load(const SparseTensor& tensor, double valueScale, const Job& job) {
    tensor_.load(tensor, valueScale, job);
  }

  MemoryPlan plan() const override { return plan_.summary; }
  void setFactor(std::size_t mode, const Matrix& factor) override {
    factors_.set(mode, factor.view());
  }
  DeviceFactors* deviceFactors() override { return &factors_; }
  void heed(const std::stop_token& stop) override { stop_ = stop; }
  Matrix factor(std::size_t mode) override { return factors_.take(mode, nullptr); }

  Projection project(std::size_t mode, const Matrix& directions) override {
    if (stop_.stop_requested() && backup_.bytes() == 0) throw Stopped();
    const Columns inner = plan_.innerColumns(mode);
    const std::size_t stride = plan_.columns[mode].stride();
    const std::size_t crossBytes = plan_.widthOfY(mode) * stride * sizeof(double);
    upload(directions, inner, stride);
    stream().zero(cross_.data(), crossBytes, "Clear cross product");
    if (keptMode_ == mode) {
      projectPanel(mode, 0);
    } else if (stop_.stop_possible() && backup_.bytes() > 0) {
      formUnlessStopped(mode);
    } else {
      formAndProjectPanels(mode);
    }

    stream().download(staging_.data(), cross_.data(), crossBytes, "Download cross product");
    Projection projection{factors_.gram(mode),
                          Matrix::uninitialized(directions.rows(), directions.columns())};
    tensor_.synchronize();
    for (std::size_t k = 0; k < directions.rows(); ++k) {
      std::copy_n(staging_.data<double>() + paddedRow(k, inner) * stride, directions.columns(),
                  projection.cross.row(k).begin());
    }
    return projection;
  }

  void transformFactor(std::size_t mode, const Matrix& transform) override {
    keptMode_.reset();
    const FactorView<T> factor = factors_[mode];
    const std::size_t stride = factor.columns.stride();
    upload(transform, factor.columns, stride);
    const std::uint64_t step =
        std::min(panel_.bytes() / (stride * sizeof(T)),
                 rowsInLaunch(stream().device(), stride, factor.columns, sizeof(T)));
    for (std::uint64_t first = 0; first < factor.rows; first += step) {
      const std::uint64_t rows = std::min(step, factor.rows - first);
      T* const part = factor.values + first * stride;
      stream().copy(panel_.data(), part, rows * stride * sizeof(T), "Copy factor");
      multiply(denseSizes(rows, stride, false, stride), false, directions_.data<T>(), part);
    }
    stream().synchronize();
  }

 private:
  Stream& stream() { return factors_.stream(); }

  /// Where row k lies if each run of `inner.rank` rows is padded.
  static std::size_t paddedRow(std::size_t k, Columns inner) {
    return k / inner.rank * inner.stride() + k % inner.rank;
  }

  void upload(const Matrix& matrix, Columns inner, std::size_t stride) {
    const std::size_t cells = paddedRow(matrix.rows(), inner) * stride;
    std::fill_n(staging_.data<T>(), cells, T{0});
    for (std::size_t k = 0; k < matrix.rows(); ++k) {
      std::ranges::copy(matrix.row(k), staging_.data<T>() + paddedRow(k, inner) * stride);
    }
    stream().upload(directions_.data(), staging_.data(), cells * sizeof(T), "Upload directions");
  }

  /// result = the panel, or its transpose, times `right`
  void multiply(const ProductSizes& sizes, bool transposed, const T* right, T* result) {
    launchDense<T>(stream(), {.sizes = sizes,
                              .transposed = transposed,
                              .a = panel_.data<T>(),
                              .b = right,
                              .result = result});
  }

  std::uint64_t rowsIn(std::size_t mode, std::uint64_t panel) const {
    return std::min(plan_.panelRows[mode], plan_.shape[mode] - panel * plan_.panelRows[mode]);
  }

  /// With that panel of Y in place, writes its rows of U and adds its share of YᵀU.
  void projectPanel(std::size_t mode, std::uint64_t panel) {
    const std::uint64_t rows = rowsIn(mode, panel);
    const std::uint64_t width = plan_.widthOfY(mode);
    const std::uint64_t stride = plan_.columns[mode].stride();
    T* const u = factors_[mode].values + panel * plan_.panelRows[mode] * stride;
    multiply(denseSizes(rows, width, false, stride), false, directions_.data<T>(), u);
    multiply(denseSizes(rows, width, true, stride), true, u, share_.data<T>());
    MethodKernels<T>::addShare(stream(), share_.data<T>(), width * stride, cross_.data<double>());
  }

  /// The panels overwrite the factor as they come, so a stop puts the old one back.
  void formUnlessStopped(std::size_t mode) {
    const FactorView<T> factor = factors_[mode];
    const std::uint64_t bytes = factor.elements() * sizeof(T);
    stream().copy(backup_.data(), factor.values, bytes, "Copy factor");
    try {
      const Stream::Heeding heeding(stream(), stop_);
      formAndProjectPanels(mode);
    } catch (const Stopped&) {
      stream().copy(factor.values, backup_.data(), bytes, "Copy factor");
      stream().synchronize();
      tensor_.synchronize();
      throw;
    }
  }

  /// A panel without entries is never formed: its rows of U stay zero.
  void formAndProjectPanels(std::size_t mode) {
    keptMode_.reset();
    stream().zero(factors_[mode].values, factors_[mode].elements() * sizeof(T), "Clear factor");
    TtmcArguments<T> arguments{};
    arguments.panel = panel_.data<T>();
    arguments.width = plan_.widthOfY(mode);
    std::optional<std::uint64_t> open;
    tensor_.forEachPiece(mode, [&](const PieceInUse<T>& piece) {
      arguments.piece = piece.view;
      for (const PartRun& run : piece.piece.runs) {
        if (open != run.panel) {
          if (open) projectPanel(mode, *open);
          open = run.panel;
          arguments.firstRow = run.panel * plan_.panelRows[mode];
          stream().zero(panel_.data(), rowsIn(mode, run.panel) * arguments.width * sizeof(T),
                        "TTMc: clear panel");
        }
        MethodKernels<T>::ttmc(stream(), arguments, piece.partsOf(run), piece.freshShare);
      }
    });
    if (!open) return;
    projectPanel(mode, *open);
    if (plan_.panelRows[mode] >= plan_.shape[mode]) keptMode_ = mode;
  }

  SortedPlan plan_;
  Factors<T> factors_;
  SortedTensor<T> tensor_;
  Memory panel_;
  Memory directions_;
  Memory share_;
  Memory cross_;
  Memory backup_;
  Memory staging_;
  std::stop_token stop_;
  std::optional<std::size_t> keptMode_;  ///< The panel is all of this mode's Y.
};

}  // namespace

std::unique_ptr<TuckerWorkspace> makeTuckerWorkspace(const SparseTensor& tensor, SortedPlan plan,
                                                     double valueScale, const Device& device,
                                                     const Job& job,
                                                     std::unique_lock<std::mutex> planning) {
  const auto make = [&]<class T>(T /*precision*/) -> std::unique_ptr<TuckerWorkspace> {
    auto workspace = std::make_unique<Tucker<T>>(std::move(plan), device, job.trace);
    planning.unlock();
    workspace->load(tensor, valueScale, job);
    return workspace;
  };
  return plan.valueBytes == sizeof(float) ? make(0.0F) : make(0.0);
}

}  // namespace fibra::gpu
