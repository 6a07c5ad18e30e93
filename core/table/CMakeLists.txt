find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
# Where there is a libiconv, its header hides the C library's, which FindIconv does not notice.
find_library(FIBRA_LIBICONV iconv)
if(FIBRA_LIBICONV)
  set(Iconv_IS_BUILT_IN FALSE)
endif()
find_package(Iconv REQUIRED)
find_package(utf8proc REQUIRED)
find_package(EXPAT REQUIRED)
find_package(libzip REQUIRED)

add_library(fibra_arrow MODULE arrow/module.cpp)
target_link_libraries(fibra_arrow PRIVATE Arrow::arrow_shared Parquet::parquet_shared)
set_target_properties(fibra_arrow PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/$<IF:$<PLATFORM_ID:Windows>,bin,lib>")
fibra_warnings(fibra_arrow)

fibra_layer(table EXCEPT "arrow/module.cpp|zone_rules_"
  PUBLIC fibra::io_plain fibra::records
  PRIVATE EXPAT::EXPAT FastFloat::fast_float Iconv::Iconv libzip::zip nlohmann_json::nlohmann_json
          TBB::tbb utf8proc::utf8proc ZLIB::ZLIB)
if(APPLE)
  find_package(absl REQUIRED)
  target_sources(fibra_table PRIVATE time/zone_rules_abseil.cpp)
  target_link_libraries(fibra_table PRIVATE absl::time)
else()
  target_sources(fibra_table PRIVATE time/zone_rules_standard.cpp)
endif()

# A program finds the module through its run path, to which CMake adds each link directory.
# On Windows it lies beside the program.
add_dependencies(fibra_table fibra_arrow)
target_link_directories(fibra_table INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/lib>")
set_property(SOURCE arrow/load.cpp PROPERTY COMPILE_DEFINITIONS
  "FIBRA_ARROW_MODULE=\"$<TARGET_FILE_NAME:fibra_arrow>\"")
