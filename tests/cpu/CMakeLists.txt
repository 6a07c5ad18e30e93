find_package(hwy REQUIRED)
fibra_test(cpu_backend_test SOURCES cpu_backend_test.cpp
  LIBRARIES fibra::conformance fibra::cpu fibra::decompose fibra::reference hwy::hwy)
fibra_test(cpu_products_test SOURCES cpu_products_test.cpp
  LIBRARIES fibra::conformance fibra::cpu fibra::multiply fibra::reference hwy::hwy)
fibra_test(dense_layout_test SOURCES dense_layout_test.cpp LIBRARIES fibra::cpu fibra::reference)
