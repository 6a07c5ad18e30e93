include(CMakePackageConfigHelpers)

set(layers base tensor records models compute reference cpu gpu decompose multiply expression io_plain io_text io_hdf5
           io_arrays table prepare project view findings operations)
list(TRANSFORM layers PREPEND fibra_)

add_library(fibra_engine INTERFACE)
add_library(fibra::engine ALIAS fibra_engine)
target_link_libraries(fibra_engine INTERFACE ${layers})
set_target_properties(fibra_engine PROPERTIES EXPORT_NAME engine)
target_compile_features(fibra_base INTERFACE cxx_std_20)
target_link_directories(fibra_table INTERFACE "$<INSTALL_INTERFACE:lib>")

foreach(layer IN LISTS layers)
  get_target_property(source ${layer} SOURCE_DIR)
  get_target_property(headers ${layer} FIBRA_HEADERS)
  get_target_property(folder ${layer} FIBRA_HEADER_FOLDER)
  list(FILTER headers INCLUDE REGEX "\\.hpp$")
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH subfolder)
    install(FILES "${source}/${header}" DESTINATION "include/${folder}/${subfolder}" COMPONENT library)
  endforeach()
endforeach()

if(FIBRA_CUDA)
  list(APPEND layers fibra_gpu_host fibra_cuda)
endif()
install(TARGETS fibra_engine ${layers} EXPORT FibraTargets
        ARCHIVE DESTINATION lib COMPONENT library INCLUDES DESTINATION include)
install(TARGETS fibra_arrow LIBRARY DESTINATION lib COMPONENT library)
set_target_properties(fibra_arrow PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

get_directory_property(fibra_iconv_is_built_in DIRECTORY "${PROJECT_SOURCE_DIR}/core/table"
                       DEFINITION Iconv_IS_BUILT_IN)
configure_file(FibraConfig.cmake.in FibraConfig.cmake @ONLY)
# What was released keeps working, so any later version will do.
write_basic_package_version_file(FibraConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT FibraTargets NAMESPACE fibra:: DESTINATION lib/cmake/Fibra COMPONENT library)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/FibraConfig.cmake"
              "${CMAKE_CURRENT_BINARY_DIR}/FibraConfigVersion.cmake"
        DESTINATION lib/cmake/Fibra COMPONENT library)
install(DIRECTORY example DESTINATION share/fibra COMPONENT library)

# Only so that the linters know its flags. A test builds it against the installed library.
fibra_program(fibra-example SOURCES example/decompose.cpp LIBRARIES fibra::engine)
set_target_properties(fibra-example PROPERTIES EXCLUDE_FROM_ALL ON)
