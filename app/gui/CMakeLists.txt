find_package(Qt6 6.12 REQUIRED COMPONENTS Gui Widgets OpenGLWidgets)
set(vtk_modules CommonCore CommonDataModel CommonTransforms GUISupportQt RenderingContext2D
                RenderingContextOpenGL2 RenderingCore RenderingOpenGL2)
find_package(VTK 9 REQUIRED COMPONENTS ${vtk_modules})
list(TRANSFORM vtk_modules PREPEND VTK::)

fibra_precompiled_header(views LIBRARIES Qt6::Gui HEADERS ${fibra_qt_core_headers} ${fibra_qt_gui_headers})
fibra_precompiled_header(widgets OPTIMIZE -O1 LIBRARIES Qt6::Widgets
  HEADERS ${fibra_qt_core_headers} ${fibra_qt_gui_headers} ${fibra_qt_widgets_headers})

add_subdirectory(export)

# What the views show, as plain descriptions: no widgets and no VTK.
fibra_layer(views PREFIX gui
  SOURCES plots/chart.hpp plots/chart.cpp
          plots/cloud.hpp plots/cloud.cpp
          plots/colour_scale.hpp plots/colour_scale.cpp
          plots/drawing.hpp plots/drawing.cpp
          plots/figure.hpp
          plots/legend.hpp plots/legend.cpp
          plots/numbers.hpp
          plots/scatter_figure.hpp plots/scatter_figure.cpp
          plots/text.hpp plots/text.cpp
          plots/theme.hpp
          plots/ticks.hpp plots/ticks.cpp
          profile/memory_view.cpp
          profile/processes_view.cpp
          profile/profile_views.hpp
          profile/roofline.cpp
          profile/run.hpp profile/run.cpp
          profile/time_bars.cpp
          profile/time_view.hpp profile/time_view.cpp
          profile/timeline_view.cpp
          profile/traffic_map.hpp profile/traffic_map.cpp
          views/cloud_view.cpp
          views/compare_view.cpp
          views/component_rows.hpp views/component_rows.cpp
          views/component_tint.hpp views/component_tint.cpp
          views/components_view.cpp
          views/core_view.cpp
          views/entries_view.cpp
          views/factors_view.cpp
          views/fit_view.hpp views/fit_view.cpp
          views/list_view.hpp views/list_view.cpp
          views/loading_plot.hpp views/loading_plot.cpp
          views/model_views.hpp
          views/modes_view.cpp
          views/pattern_figure.hpp views/pattern_figure.cpp
          views/pattern_view.cpp
          views/plan_layout.hpp views/plan_layout.cpp
          views/plan_view.hpp views/plan_view.cpp
          views/predict_view.cpp
          views/projected_view.hpp views/projected_view.cpp
          views/ranks_view.cpp
          views/residuals_view.cpp
          views/row_split_figure.hpp views/row_split_figure.cpp
          views/subject.hpp views/subject.cpp
          views/tabs.hpp views/tabs.cpp
          views/task.hpp
          views/view.hpp views/view.cpp
  PUBLIC fibra::operations fibra::view Qt6::Gui
  PRIVATE fibra::decompose)
fibra_precompile(fibra_views views)

# The only code that sees VTK.
fibra_layer(canvas PREFIX gui
  SOURCES canvas/canvas.hpp canvas/canvas.cpp
          canvas/drawing_item.hpp canvas/drawing_item.cpp
          canvas/open_gl.hpp canvas/open_gl.cpp
          canvas/painted_canvas.cpp
  PUBLIC fibra::views
  PRIVATE Qt6::OpenGLWidgets ${vtk_modules})
fibra_precompile(fibra_canvas views)
vtk_module_autoinit(TARGETS fibra_canvas MODULES ${vtk_modules})

fibra_layer(gui
  SOURCES dialogs/decompose_inputs.hpp dialogs/decompose_inputs.cpp
          dialogs/mode_ticks.hpp dialogs/mode_ticks.cpp
          dialogs/parameter_dialog.hpp dialogs/parameter_dialog.cpp
          dialogs/parameter_fields.hpp dialogs/parameter_fields.cpp
          dialogs/preparation_dialog.hpp dialogs/preparation_dialog.cpp
          dialogs/product_inputs.hpp dialogs/product_inputs.cpp
          dialogs/prompts.hpp dialogs/prompts.cpp
          dialogs/recovery_dialog.hpp dialogs/recovery_dialog.cpp
          dialogs/run_on_field.hpp dialogs/run_on_field.cpp
          dialogs/slice_inputs.cpp
          dialogs/source_rows_dialog.hpp dialogs/source_rows_dialog.cpp
          export/export_commands.hpp export/export_commands.cpp
          expression/evaluator.hpp expression/evaluator.cpp
          expression/examples.hpp expression/examples.cpp
          expression/examples_menu.hpp expression/examples_menu.cpp
          expression/expression_edit.hpp expression/expression_edit.cpp
          expression/expression_editor.hpp expression/expression_editor.cpp
          expression/outcome_pane.hpp expression/outcome_pane.cpp
          expression/statements.hpp expression/statements.cpp
          expression/suggestion_list.hpp expression/suggestion_list.cpp
          expression/suggestions.hpp expression/suggestions.cpp
          help/about_dialog.hpp help/about_dialog.cpp
          help/guide_browser.hpp help/guide_browser.cpp
          help/guide_pages.hpp help/guide_pages.cpp
          help/guide_window.hpp help/guide_window.cpp
          help/help_commands.hpp help/help_commands.cpp
          import/import_dialog.hpp import/import_dialog.cpp
          import/import_form.hpp import/import_form.cpp
          import/import_views.hpp import/import_views.cpp
          import/row_lists.hpp import/row_lists.cpp import/mode_list.cpp
          models/autosave.hpp models/autosave.cpp
          models/autosave_folder.hpp models/autosave_folder.cpp
          models/cluster_facts.hpp models/cluster_facts.cpp
          models/document.hpp models/document.cpp
          models/fit_request.hpp models/fit_request.cpp
          models/item_facts.hpp models/item_facts.cpp models/item_origin.cpp
          models/jobs.hpp models/jobs.cpp
          models/latest_task.hpp models/latest_task.cpp
          models/preferences.hpp models/preferences.cpp
          models/profile_model.hpp models/profile_model.cpp
          models/project_model.hpp models/project_model.cpp
          models/run_catalog.hpp models/run_catalog.cpp
          models/tables.hpp models/tables.cpp
          panels/activity_panel.hpp panels/activity_panel.cpp
          panels/control_panel.hpp panels/control_panel.cpp
          panels/elided_list.hpp
          panels/entries_table.hpp panels/entries_table.cpp
          panels/kernel_table.hpp panels/kernel_table.cpp
          panels/notice_bar.hpp panels/notice_bar.cpp
          panels/number_page.hpp panels/number_page.cpp
          panels/plot_area.hpp panels/plot_area.cpp
          panels/plot_overlay.hpp panels/plot_overlay.cpp
          panels/profile_panel.hpp panels/profile_panel.cpp
          panels/project_tree.hpp panels/project_tree.cpp
          panels/selection_panel.hpp panels/selection_panel.cpp
          panels/side_panel.hpp panels/side_panel.cpp
          panels/stage.hpp panels/stage.cpp
          panels/start_page.hpp panels/start_page.cpp
          panels/widgets.hpp panels/widgets.cpp
          window/actions.hpp window/actions.cpp
          window/application.hpp window/application.cpp
          window/appearance.cpp window/recent_files.cpp
          window/command_text.hpp window/command_text.cpp
          window/data_commands.hpp window/data_commands.cpp
          window/file_commands.hpp window/file_commands.cpp
          window/file_open_events.hpp window/file_open_events.cpp
          window/item_commands.hpp window/item_commands.cpp window/item_fitting.cpp
          window/main_window.hpp window/main_window.cpp
          window/main_window_expressions.cpp window/main_window_settings.cpp
          window/main_window_models.cpp window/main_window_wiring.cpp
          window/profile_commands.hpp window/profile_commands.cpp
          window/recovery_commands.hpp window/recovery_commands.cpp
          window/sample.hpp window/sample.cpp
          window/start_up.hpp window/start_up.cpp
          window/status_bar.hpp window/status_bar.cpp
          window/window_layout.hpp window/window_layout.cpp
  PUBLIC fibra::operations fibra::views Qt6::Widgets
  PRIVATE fibra::canvas fibra::figure_files fibra::decompose)
fibra_use_qt(fibra_gui)
fibra_precompile(fibra_gui widgets)
# Widgets gain nothing from more optimisation, and take much longer to compile with it.
target_compile_options(fibra_gui PUBLIC
  $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Release>>:-O1> $<$<CONFIG:Sanitize>:-O0>)

set(resources "${PROJECT_SOURCE_DIR}/resources")
file(GLOB resource_files CONFIGURE_DEPENDS
     "${resources}/theme.qss" "${resources}/icons/*" "${resources}/sample/*")
qt_add_resources(fibra_gui fibra_resources PREFIX / BASE "${resources}" FILES ${resource_files})

# The guide. Its pictures are a resource of their own, so that editing a page compiles only text.
file(GLOB guide_pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
file(GLOB guide_pictures CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/images/*")
foreach(part guide_pages guide_pictures)
  qt_add_resources(fibra_gui fibra_${part} PREFIX / BASE "${PROJECT_SOURCE_DIR}" FILES ${${part}})
endforeach()

fibra_program(fibra SOURCES main.cpp LIBRARIES fibra::gui fibra::devices fibra::gpu)
