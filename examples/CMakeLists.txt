# Builds the examples against an installed tropism:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.20)
project(tropism_examples C)
find_package(tropism 0.1 REQUIRED)

add_executable(learn learn.c)
target_link_libraries(learn PRIVATE tropism::tropism)

add_executable(own_loop own_loop.c)
target_link_libraries(own_loop PRIVATE tropism::tropism m)

add_executable(clone clone.c)
target_link_libraries(clone PRIVATE tropism::tropism)
