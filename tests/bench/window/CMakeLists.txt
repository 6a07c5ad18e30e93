fibra_program(fibra-bench-window SOURCES main.cpp LIBRARIES window_driver)
fibra_program(fibra-bench-volume SOURCES volume.cpp LIBRARIES fibra::views)
