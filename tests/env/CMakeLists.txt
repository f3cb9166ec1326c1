# Shared objects that tests load; each is NAME.so in this folder of the build.
function(add_loaded_library name source)
  add_library(${name} MODULE ${source})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE m ${ARGN})
endfunction()

add_loaded_library(probe probe.c engine)
