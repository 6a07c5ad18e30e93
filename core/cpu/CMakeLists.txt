fibra_layer(cpu
  PUBLIC fibra::compute
  PRIVATE hwy::hwy hwy::hwy_contrib)
# Highway compiles each file of kernels once for each instruction set, by including it by name.
target_include_directories(fibra_cpu PRIVATE .)
