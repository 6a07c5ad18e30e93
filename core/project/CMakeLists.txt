fibra_layer(project
  SOURCES card_records.hpp card_records.cpp
          item.hpp item.cpp item_content.hpp manifest.hpp manifest.cpp profile_json.hpp
          profile_json.cpp plan_json.hpp plan_json.cpp cluster_json.hpp cluster_json.cpp
          run_json.hpp run_json.cpp project.hpp project.cpp
          project_file.hpp project_file.cpp recipe.hpp source_paths.hpp source_paths.cpp
  PUBLIC fibra::io_text
  PRIVATE fibra::io_hdf5 nlohmann_json::nlohmann_json)
fibra_optimize_lightly(fibra_project)
