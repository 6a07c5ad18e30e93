find_package(Qt6 6.12 REQUIRED COMPONENTS Gui Widgets OpenGLWidgets)
set(vtk_modules CommonCore CommonDataModel CommonTransforms GUISupportQt RenderingContext2D
                RenderingContextOpenGL2 RenderingCore RenderingOpenGL2)
find_package(VTK 9 REQUIRED COMPONENTS ${vtk_modules})
list(TRANSFORM vtk_modules PREPEND VTK::)

fibra_precompiled_header(views LIBRARIES Qt6::Gui HEADERS ${fibra_qt_core_headers} ${fibra_qt_gui_headers})
fibra_precompiled_header(widgets OPTIMIZE -Og LIBRARIES Qt6::Widgets
  HEADERS ${fibra_qt_core_headers} ${fibra_qt_gui_headers} ${fibra_qt_widgets_headers})

add_subdirectory(export)

# What the views show, as plain descriptions: no widgets and no VTK.
fibra_layer(views PREFIX gui SOURCES plots profile views
  PUBLIC fibra::operations fibra::view Qt6::Gui
  PRIVATE fibra::decompose)
fibra_precompile(fibra_views views)

# The only code that sees VTK.
fibra_layer(canvas PREFIX gui SOURCES canvas
  PUBLIC fibra::views
  PRIVATE Qt6::OpenGLWidgets ${vtk_modules})
fibra_precompile(fibra_canvas views)
vtk_module_autoinit(TARGETS fibra_canvas MODULES ${vtk_modules})

fibra_layer(gui EXCEPT "^(main.cpp|(canvas|export|plots|profile|views)/)"
  PUBLIC fibra::operations fibra::views Qt6::Widgets
  PRIVATE fibra::canvas fibra::figure_files fibra::decompose)
fibra_use_qt(fibra_gui)
fibra_precompile(fibra_gui widgets)
# Widgets gain nothing from more optimisation, and take much longer to compile with it.
target_compile_options(fibra_gui PUBLIC
  $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Release>>:-Og> $<$<CONFIG:Sanitize>:-O0>)

set(resources "${PROJECT_SOURCE_DIR}/resources")
file(GLOB_RECURSE resource_files CONFIGURE_DEPENDS
     "${resources}/theme.qss" "${resources}/icons/*" "${resources}/sample/*")
qt_add_resources(fibra_gui fibra_resources PREFIX / BASE "${resources}" FILES ${resource_files})

# The guide. Its pictures are a resource of their own, so that editing a page compiles only text.
file(GLOB guide_pages CONFIGURE_DEPENDS 
     "${PROJECT_SOURCE_DIR}/docs/manual/*.md" "${PROJECT_SOURCE_DIR}/docs/reference/*.md")
file(GLOB guide_pictures CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/images/*")
foreach(part guide_pages guide_pictures)
  qt_add_resources(fibra_gui fibra_${part} PREFIX / BASE "${PROJECT_SOURCE_DIR}" FILES ${${part}})
endforeach()

fibra_program(fibra SOURCES main.cpp LIBRARIES fibra::gui fibra::devices fibra::gpu)
