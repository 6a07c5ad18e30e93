fibra_test(view_test SOURCES view_test.cpp LIBRARIES fibra::view)
fibra_test(similarity_test SOURCES similarity_test.cpp LIBRARIES fibra::view)
fibra_test(reading_test SOURCES reading_test.cpp LIBRARIES fibra::view)
