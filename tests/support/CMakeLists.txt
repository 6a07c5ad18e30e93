fibra_layer(test_support PREFIX testing SOURCES calls.hpp labelled.hpp program.hpp support.hpp support.cpp PUBLIC fibra::tensor Qt6::Test)
