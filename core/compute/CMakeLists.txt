fibra_layer(compute
  SOURCES backend.hpp backend.cpp entry_workspace.hpp tucker_workspace.hpp
          compare_methods.hpp compare_methods.cpp compare_products.hpp compare_products.cpp memory_plan.hpp no_kernels.hpp multiplier.hpp multiplier.cpp
          cost_model.hpp cost_model.cpp device_choice.hpp factor_set.hpp kept_arrays.hpp
          self_test.hpp self_test.cpp synthetic.hpp synthetic.cpp
  PUBLIC fibra::tensor)
