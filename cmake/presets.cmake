# Builds presets/ALGORITHM.yaml into the library, so that it needs no file at run time. Included,
# this adds the rule; run by that rule as a script, it writes the source.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB PRESETS CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/presets/*.yaml)
  set(PRESET_SOURCE ${PROJECT_BINARY_DIR}/preset_files.c)
  add_custom_command(OUTPUT ${PRESET_SOURCE}
    COMMAND ${CMAKE_COMMAND} "-DPRESETS=${PRESETS}" -DPRESET_SOURCE=${PRESET_SOURCE}
      -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${PRESETS} ${CMAKE_CURRENT_LIST_FILE}
    VERBATIM)
  list(APPEND SOURCES ${PRESET_SOURCE})
  return()
endif()

set(rows "")
foreach(preset ${PRESETS})
  get_filename_component(algorithm ${preset} NAME_WE)
  file(READ ${preset} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" text "${bytes}")
  string(APPEND rows "    {\"${algorithm}\", \"${text}\"},\n")
endforeach()
file(WRITE ${PRESET_SOURCE} "#include \"run/presets.h\"\n\n"
  "const trop_preset_file trop_preset_files[] = {\n${rows}    {0}};\n")
