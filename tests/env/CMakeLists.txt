# Shared objects that tests load; each is NAME.so in this folder of the build.
function(add_loaded_library name source)
  add_library(${name} MODULE ${source})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE m ${ARGN})
endfunction()

add_loaded_library(probe probe.c engine)
add_loaded_library(ball_and_beam ${PROJECT_SOURCE_DIR}/examples/ball_and_beam.c)
add_loaded_library(next_version next_version.c)
add_loaded_library(no_entry next_version.c)
target_compile_definitions(no_entry PRIVATE trop_task_entry=another_name)

add_dependencies(env_library ball_and_beam next_version no_entry)
target_compile_definitions(env_library PRIVATE LIBRARIES="${CMAKE_CURRENT_BINARY_DIR}")

add_executable(step_times step_times.c)
target_link_libraries(step_times PRIVATE engine)
