fibra_program(fibra-bench-window SOURCES main.cpp LIBRARIES window_driver)
