fibra_test(trace_test SOURCES trace_test.cpp LIBRARIES fibra::io_text)
