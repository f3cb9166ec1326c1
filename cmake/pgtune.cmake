# tropism-pgtune, where there is libpq. Included, this adds the rules; run by one of them as a
# script, it writes the source that builds apps/pgtune/bundled into the program.
if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  foreach(file ${BUNDLED})
    file(RELATIVE_PATH name ${BUNDLED_FOLDER} ${file})
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" text "${bytes}")
    string(APPEND rows "    {\"${name}\", \"${text}\"},\n")
  endforeach()
  file(WRITE ${BUNDLED_SOURCE} "#include \"files.h\"\n\n"
    "const bundled_file bundled_files[] = {\n${rows}    {0}};\n")
  return()
endif()

pkg_check_modules(LIBPQ QUIET IMPORTED_TARGET libpq>=12)
if(NOT LIBPQ_FOUND)
  message(NOTICE "There is no libpq, so tropism-pgtune is not built")
  return()
endif()

set(BUNDLED_FOLDER ${PROJECT_SOURCE_DIR}/apps/pgtune/bundled)
set(BUNDLED_SOURCE ${PROJECT_BINARY_DIR}/pgtune_bundled.c)
file(GLOB_RECURSE BUNDLED CONFIGURE_DEPENDS ${BUNDLED_FOLDER}/*)
add_custom_command(OUTPUT ${BUNDLED_SOURCE}
  COMMAND ${CMAKE_COMMAND} "-DBUNDLED=${BUNDLED}" -DBUNDLED_FOLDER=${BUNDLED_FOLDER}
    -DBUNDLED_SOURCE=${BUNDLED_SOURCE} -P ${CMAKE_CURRENT_LIST_FILE}
  DEPENDS ${BUNDLED} ${CMAKE_CURRENT_LIST_FILE}
  VERBATIM)

file(GLOB PGTUNE_SOURCES CONFIGURE_DEPENDS apps/pgtune/*.c)
list(FILTER PGTUNE_SOURCES EXCLUDE REGEX "/main\\.c$")
add_library(pgtune_parts STATIC ${PGTUNE_SOURCES} ${BUNDLED_SOURCE})
target_include_directories(pgtune_parts PUBLIC apps/pgtune include src)
target_link_libraries(pgtune_parts PUBLIC PkgConfig::LIBPQ PkgConfig::FORMATS)

add_executable(pgtune apps/pgtune/main.c)
target_link_libraries(pgtune PRIVATE pgtune_parts engine)
set_target_properties(pgtune PROPERTIES OUTPUT_NAME tropism-pgtune)
install(TARGETS pgtune)
