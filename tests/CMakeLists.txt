pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB SUPPORT CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${SUPPORT})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC engine PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# tests/LAYER/test_NAME.c is the program LAYER_NAME and the test LAYER/NAME.
file(GLOB PROGRAMS CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
if(NOT TARGET pgtune)
  list(FILTER PROGRAMS EXCLUDE REGEX pgtune)
endif()
foreach(source ${PROGRAMS})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1/\\2" name ${source})
  string(REPLACE "/" "_" program ${name})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE test_support)
  if(TROPISM_SKIPPED_TESTS AND name MATCHES "${TROPISM_SKIPPED_TESTS}")
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
  else()
    add_test(NAME ${name} COMMAND ${program})
  endif()
endforeach()

if(TARGET pgtune)
  target_link_libraries(apps_pgtune PRIVATE pgtune_parts engine)
endif()
target_link_options(run_devices PRIVATE -Wl,--wrap=trop_device_open)

add_library(faults OBJECT run/faults.c)
target_include_directories(faults PRIVATE .)
foreach(call fdopen fileno fopen fsync ftruncate json_loadb json_loads mkdir mkostemp mmap
    munmap open opendir pthread_create rename truncate write)
  target_link_options(faults INTERFACE -Wl,--wrap=${call})
endforeach()
target_link_libraries(run_allocation PRIVATE faults)
target_link_libraries(run_faults PRIVATE faults)

add_subdirectory(env)

include(backend/backend.cmake)

# With LOCPATH set, glibc leaks it when one of libpq's libraries starts, and the sanitizer objects.
if(TEST apps/pgtune)
  set_tests_properties(apps/pgtune PROPERTIES ENVIRONMENT LOCPATH=)
endif()
include(fuzz/fuzz.cmake)
