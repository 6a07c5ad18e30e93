fibra_layer(view
  SOURCES alignment.hpp alignment.cpp
          bins.hpp
          communities.hpp communities.cpp
          dominance.hpp dominance.cpp
          entries.hpp entries.cpp
          factor_summary.hpp factor_summary.cpp
          histogram.hpp histogram.cpp
          index_order.hpp index_order.cpp similarity_order.cpp
          mode_kind.hpp mode_kind.cpp
          pattern.hpp pattern.cpp
          points.hpp points.cpp
          ranking.hpp ranking.cpp
          residuals.hpp residuals.cpp
          row_lengths.hpp row_lengths.cpp
          scan.hpp scan.cpp
          scatter.hpp scatter.cpp
          slice_totals.hpp slice_totals.cpp
          timeline_index.hpp timeline_index.cpp
  PUBLIC fibra::tensor
  PRIVATE Eigen3::Eigen FastFloat::fast_float)
