fibra_layer(tensor
  SOURCES cluster_run.hpp columns.hpp columns.cpp
          compressed_rows.hpp compressed_rows.cpp expression_run.hpp product_run.hpp row_split.hpp table_run.hpp
          alignment.hpp alignment.cpp subset.hpp subset.cpp tucker_model.hpp tucker_model.cpp
          cp_model.hpp cp_model.cpp cp_run.hpp cp_run.cpp matrix.hpp mode.hpp mode.cpp
          occupancy.hpp occupancy.cpp
          sorting.hpp sorting.cpp sparse_tensor.hpp sparse_tensor.cpp statistics.hpp statistics.cpp
  PUBLIC fibra::base)
