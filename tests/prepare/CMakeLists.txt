fibra_test(prepare_test SOURCES prepare_test.cpp LIBRARIES fibra::cpu fibra::operations)
