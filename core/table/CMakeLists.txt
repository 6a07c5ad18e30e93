find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
# Where there is a libiconv, its header hides the C library's, which FindIconv does not notice.
find_library(FIBRA_LIBICONV iconv)
if(FIBRA_LIBICONV)
  set(Iconv_IS_BUILT_IN FALSE)
endif()
find_package(Iconv REQUIRED)
find_package(utf8proc REQUIRED)

add_library(fibra_arrow MODULE arrow/module.cpp)
target_link_libraries(fibra_arrow PRIVATE Arrow::arrow_shared Parquet::parquet_shared)
set_target_properties(fibra_arrow PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/$<IF:$<PLATFORM_ID:Windows>,bin,lib>")
fibra_warnings(fibra_arrow)

fibra_layer(table
  SOURCES arrow/module.hpp arrow/load.cpp assemble.hpp assemble.cpp bins.hpp bins.cpp
          cell_reader.hpp cell_reader.cpp cell_table.hpp cell_table.cpp cell_text.hpp cell_text.cpp
          clock.hpp clock.cpp
          coding.hpp coding.cpp csv_layout.hpp csv_layout.cpp csv_source.cpp csv_text.hpp csv_text.cpp
          dictionary.hpp dictionary.cpp import.hpp import.cpp label_order.hpp label_order.cpp
          numbers.cpp other_formats.hpp other_formats.cpp parquet_source.cpp
          plan.hpp plan.cpp prefetch.hpp preview.hpp preview.cpp
          proposal.hpp proposal.cpp readings.hpp row_ends.hpp row_ends.cpp
          row_ledger.hpp row_ledger.cpp row_looks.hpp row_looks.cpp
          row_filter.hpp row_filter.cpp row_search.hpp row_search.cpp settle.hpp settle.cpp
          source.hpp source.cpp spec.hpp spec.cpp stream.hpp stream.cpp
          tally.hpp tally.cpp time_words.hpp time_words.cpp time_zone.hpp time_zone.cpp times.cpp
          totals.hpp totals.cpp zone_abbreviations.hpp zone_abbreviations.cpp zone_rules.hpp
  PUBLIC fibra::io_text
  PRIVATE FastFloat::fast_float Iconv::Iconv TBB::tbb utf8proc::utf8proc ZLIB::ZLIB)
if(APPLE)
  find_package(absl REQUIRED)
  target_sources(fibra_table PRIVATE zone_rules_abseil.cpp)
  target_link_libraries(fibra_table PRIVATE absl::time)
else()
  target_sources(fibra_table PRIVATE zone_rules_standard.cpp)
endif()

# A program finds the module through its run path, to which CMake adds each link directory.
# On Windows it lies beside the program.
add_dependencies(fibra_table fibra_arrow)
target_link_directories(fibra_table INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/lib>")
set_property(SOURCE arrow/load.cpp PROPERTY COMPILE_DEFINITIONS
  "FIBRA_ARROW_MODULE=\"$<TARGET_FILE_NAME:fibra_arrow>\"")
