cmake_minimum_required(VERSION 3.20)
project(tropism VERSION 0.1.0 LANGUAGES C)

option(TROPISM_TESTS "Build the C tests" OFF)
set(TROPISM_SKIPPED_TESTS "" CACHE STRING "A pattern of tests to neither build nor run")
set(TROPISM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1") # Line numbers alone compile and link much sooner.
add_compile_definitions(_GNU_SOURCE TROP_VERSION="${PROJECT_VERSION}")
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wvla;-Wmissing-prototypes;-Wno-missing-field-initializers>")
if(TROPISM_SANITIZE)
  add_compile_options(-fsanitize=${TROPISM_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TROPISM_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET yaml-0.1 jansson)
find_library(CSV_LIBRARY csv REQUIRED)
find_package(Threads REQUIRED)
find_library(GIF_LIBRARY gif REQUIRED)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER SOURCES EXCLUDE REGEX "src/cli/main\\.c$")
include(cmake/kernels.cmake)
include(cmake/presets.cmake)

# One set of objects serves the shared library, the command and the tests.
add_library(engine OBJECT ${SOURCES})
target_include_directories(engine PUBLIC include src)
target_link_libraries(engine PUBLIC PkgConfig::FORMATS ${CSV_LIBRARY} ${GIF_LIBRARY} m
  ${CMAKE_DL_LIBS} Threads::Threads)

add_library(tropism SHARED)
target_link_libraries(tropism PRIVATE engine)

add_executable(command src/cli/main.c)
target_link_libraries(command PRIVATE engine)
set_target_properties(command PROPERTIES OUTPUT_NAME tropism)

# For bench/speed.py and bench/clusters.py.
add_executable(peak EXCLUDE_FROM_ALL bench/peak.c)
target_link_libraries(peak PRIVATE engine)
add_executable(cnn_update EXCLUDE_FROM_ALL bench/cnn_update.c)
target_link_libraries(cnn_update PRIVATE engine)
foreach(task frames sleeper)
  add_library(${task} MODULE EXCLUDE_FROM_ALL bench/${task}.c)
  target_include_directories(${task} PRIVATE include)
  set_target_properties(${task} PROPERTIES PREFIX "")
endforeach()

include(cmake/cuda.cmake)

if(SKBUILD)
  include(cmake/python.cmake)
else()
  include(cmake/install.cmake)
  include(cmake/pgtune.cmake)
endif()

if(TROPISM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
