fibra_layer(expression
  PUBLIC fibra::compute
  PRIVATE fibra::multiply hwy::hwy)
# Highway compiles the kernels once for each instruction set, by including their file by name.
target_include_directories(fibra_expression PRIVATE .)
