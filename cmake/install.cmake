# What `cmake --install` puts in place: the library, its headers, the command, and the files by
# which pkg-config and CMake find them. The installed tree may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Before 1.0 each minor version may change the interface.
set_target_properties(tropism PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(tropism INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(TARGETS tropism EXPORT tropism)
install(DIRECTORY include/tropism TYPE INCLUDE)
if(TARGET tropism-cuda)
  install(TARGETS tropism-cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

# Unlike build/tropism it uses the shared library, beside which the CUDA module lies.
add_executable(installed_command src/cli/main.c)
target_include_directories(installed_command PRIVATE include)
target_link_libraries(installed_command PRIVATE tropism)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(installed_command PROPERTIES
  OUTPUT_NAME tropism RUNTIME_OUTPUT_DIRECTORY installed INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS installed_command)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tropism)
install(EXPORT tropism FILE tropism-config.cmake NAMESPACE tropism:: DESTINATION ${package_folder})
write_basic_package_version_file(tropism-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tropism-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tropism.pc.in tropism.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tropism.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
