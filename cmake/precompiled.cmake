# The standard and Qt headers, parsed once for all the targets that are compiled alike. GCC takes a
# precompiled header only with the optimisation that it was made with, so there is one for each.
set(fibra_standard_headers
  algorithm array atomic bit charconv chrono cmath cstdint cstring filesystem format functional limits
  map memory mutex numeric optional ranges set span stop_token string string_view thread unordered_map
  utility variant vector)
set(fibra_qt_core_headers
  QCborValue QCoreApplication QDateTime QDir QJsonArray QJsonDocument QJsonObject QLocale QProcess
  QRegularExpression QTemporaryDir QTimer QUrl QUuid QVariant)
set(fibra_qt_gui_headers QColor QFontMetrics QGuiApplication QImage QPainter)
set(fibra_qt_widgets_headers
  QAction QApplication QBoxLayout QCheckBox QComboBox QDialog QFormLayout QLabel QLineEdit QMainWindow
  QMenu QPushButton QSpinBox QTableView)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT CMAKE_CROSSCOMPILING)
  option(FIBRA_QUICK_BUILD "Precompile the system's headers, and compile files in batches" ON)
endif()

# fibra_precompiled_header(KIND [OPTIMIZE flag] [HEADERS name...] [LIBRARIES library...])
function(fibra_precompiled_header kind)
  if(NOT FIBRA_QUICK_BUILD)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 header "" OPTIMIZE "HEADERS;LIBRARIES")
  set(target fibra_headers_${kind})
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp" CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp")
  target_link_libraries(${target} PRIVATE ${header_LIBRARIES})
  target_compile_options(${target} PRIVATE ${header_OPTIMIZE})
  fibra_warnings(${target})  # -Wpedantic changes a macro.
  foreach(name IN LISTS fibra_standard_headers header_HEADERS)
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${name}$<ANGLE-R>>")
  endforeach()
endfunction()

# fibra_precompile(TARGET KIND): replaces any kind that the target had. A file whose options do not
# suit the header is only slower.
function(fibra_precompile target kind)
  if(TARGET fibra_headers_${kind})
    set_property(TARGET ${target} PROPERTY FIBRA_PRECOMPILED fibra_headers_${kind})
    set_property(GLOBAL APPEND PROPERTY FIBRA_PRECOMPILING ${target})
  endif()
endfunction()

# fibra_without_precompiled_headers(TARGET...): for those whose options change the standard headers,
# as HDF5's _FORTIFY_SOURCE and MPI's -pthread do.
function(fibra_without_precompiled_headers)
  set_target_properties(${ARGN} PROPERTIES FIBRA_PRECOMPILED "")
endfunction()

# To be called once all targets have their kinds.
function(fibra_apply_precompiled_headers)
  get_property(targets GLOBAL PROPERTY FIBRA_PRECOMPILING)
  list(REMOVE_DUPLICATES targets)
  foreach(target IN LISTS targets)
    get_target_property(header ${target} FIBRA_PRECOMPILED)
    if(NOT header)
      continue()
    endif()
    target_precompile_headers(${target} REUSE_FROM ${header})
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-error=invalid-pch>")
  endforeach()
endfunction()

# fibra_compile_in_batches(TARGET): a few files of a folder at a time, which then share the templates
# that they use. So within a folder, two files' own names must differ. More in a batch would slow
# the rebuild after an edit. Highway's kernels include themselves, and a library's main() must be
# linked alone.
function(fibra_compile_in_batches target)
  if(NOT FIBRA_QUICK_BUILD)
    return()
  endif()
  set(files_in_a_batch 4)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  list(FILTER files INCLUDE REGEX "\\.cpp$")
  list(FILTER files EXCLUDE REGEX "(kernels|main)\\.cpp$")
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    list(LENGTH in_${folder} place)
    list(APPEND in_${folder} ${file})
    math(EXPR batch "${place} / ${files_in_a_batch}")
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${folder}${batch})
  endforeach()
endfunction()
