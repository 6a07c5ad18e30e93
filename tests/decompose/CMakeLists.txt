fibra_test(cp_als_test SOURCES cp_als_test.cpp
  LIBRARIES fibra::cpu fibra::decompose fibra::io_text fibra::reference)
fibra_test(cp_methods_test SOURCES cp_methods_test.cpp
  LIBRARIES fibra::cpu fibra::decompose fibra::io_arrays fibra::reference)
fibra_test(diagnostics_test SOURCES diagnostics_test.cpp
  LIBRARIES fibra::cpu fibra::decompose fibra::io_text)
fibra_test(tucker_test SOURCES tucker_test.cpp
  LIBRARIES fibra::cpu fibra::decompose fibra::io_text fibra::reference)
fibra_test(rows_test SOURCES rows_test.cpp
  LIBRARIES fibra::cpu fibra::decompose fibra::io_text)
fibra_test(search_test SOURCES search_test.cpp
  LIBRARIES fibra::cpu fibra::decompose fibra::io_text)
fibra_test(stopping_test SOURCES stopping_test.cpp
  LIBRARIES fibra::cpu fibra::decompose fibra::io_text)
foreach(name peers_test published_test)
  fibra_test(${name} SOURCES ${name}.cpp LIBRARIES fibra::cpu fibra::decompose fibra::io_text fibra::reference)
endforeach()
target_compile_definitions(peers_test PRIVATE FIBRA_PEERS="${CMAKE_CURRENT_SOURCE_DIR}/peers")
fibra_test(losses_test SOURCES losses_test.cpp LIBRARIES fibra::decompose)
