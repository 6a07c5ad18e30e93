fibra_layer(expression
  SOURCES # The language
          tokens.hpp tokens.cpp syntax.hpp parser.cpp scopes.hpp scopes.cpp operands.hpp operands.cpp
          bindings.hpp bindings.cpp masks.hpp masks.cpp program.hpp program.cpp formula.hpp formula.cpp
          letters.hpp letters.cpp arithmetic.hpp arithmetic.cpp node.hpp node.cpp
          # Estimates
          sketch.hpp sketch.cpp sample.hpp measure.cpp
          # Rewrites
          rewrites.hpp rewrites.cpp simplify.cpp
          # Order, fusion and kernels
          options.hpp planner.hpp planner.cpp factors.hpp factors.cpp fusion.hpp fusion.cpp
          step.hpp step_maker.hpp step_maker.cpp pass_steps.cpp product_steps.cpp
          # Placement and reuse
          placement.hpp placement.cpp lineage.hpp store.hpp store.cpp
          # Running
          evaluate.hpp evaluate.cpp description.hpp description.cpp kernels.hpp
          products.cpp matrix_forms.hpp
          matrix_forms.cpp structural.cpp pass.cpp cells.hpp cells.cpp block_program.hpp
          block_program.cpp block_kernels.hpp block_kernels.cpp
  PUBLIC fibra::compute
  PRIVATE fibra::multiply hwy::hwy)
# Highway compiles the kernels once for each instruction set, by including their file by name.
target_include_directories(fibra_expression PRIVATE .)
