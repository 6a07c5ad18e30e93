cmake_minimum_required(VERSION 3.28)
project(Decompose LANGUAGES CXX)

find_package(Fibra 0.1 REQUIRED)
add_executable(decompose decompose.cpp)
target_link_libraries(decompose PRIVATE fibra::engine)
