find_package(Qt6 REQUIRED COMPONENTS Svg)

# Views as files. It needs no screen, and any one thread may use it.
fibra_layer(figure_files PREFIX gui/export
  PUBLIC fibra::views
  PRIVATE Qt6::Svg)
fibra_optimize_lightly(fibra_figure_files)
