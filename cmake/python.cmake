# The Python package holds the library beside its modules.
install(TARGETS tropism LIBRARY DESTINATION tropism COMPONENT python)

# Type hints for each algorithm's keywords come from the library that was just built.
find_package(Python REQUIRED COMPONENTS Interpreter)
set(STAGE ${CMAKE_BINARY_DIR}/stubs)
add_custom_target(python-package
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/python/tropism ${STAGE}/tropism
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:tropism> ${STAGE}/tropism/libtropism.so
  COMMAND ${CMAKE_COMMAND} -E chdir ${STAGE} ${Python_EXECUTABLE} -B -m tropism.stubs
  VERBATIM)
add_dependencies(python-package tropism)
if(TARGET tropism-cuda)
  add_dependencies(python-package tropism-cuda)
endif()
install(FILES ${STAGE}/tropism/__init__.pyi DESTINATION tropism COMPONENT python)

set(TROPISM_NOTICES "" CACHE STRING "Debian packages whose libraries will be bundled in the wheel")
foreach(package ${TROPISM_NOTICES})
  install(FILES /usr/share/doc/${package}/copyright DESTINATION tropism/notices
    RENAME ${package}.txt COMPONENT python OPTIONAL)
endforeach()
