fibra_test(operations_test SOURCES operations_test.cpp LIBRARIES fibra::cpu fibra::operations)
fibra_test(products_test SOURCES products_test.cpp
  LIBRARIES fibra::cpu fibra::multiply fibra::operations fibra::reference)
fibra_test(models_operations_test SOURCES models_operations_test.cpp
  LIBRARIES fibra::cpu fibra::operations)
fibra_test(device_choice_test SOURCES device_choice_test.cpp
  LIBRARIES fibra::cpu fibra::multiply fibra::operations)
fibra_test(table_walk_test SOURCES table_walk_test.cpp LIBRARIES fibra::cpu fibra::operations)
target_compile_definitions(table_walk_test PRIVATE FIBRA_BIN="$<TARGET_FILE_DIR:fibra-cli>")
add_dependencies(table_walk_test fibra-cli)
