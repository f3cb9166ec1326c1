set(BACKEND ${PROJECT_SOURCE_DIR}/src/backend)

target_sources(backend_kernels PRIVATE backend/wide_baseline.c)
set_source_files_properties(backend/wide_baseline.c PROPERTIES COMPILE_OPTIONS
  "-O1;-g0;-fopenmp-simd;-Wno-psabi")

target_sources(backend_gpu PRIVATE backend/host_driver.c)

add_library(stale_module MODULE backend/stale_module.c)
target_include_directories(stale_module PRIVATE $<TARGET_PROPERTY:engine,INCLUDE_DIRECTORIES>)
add_dependencies(backend_cuda stale_module)
if(TARGET tropism-cuda)
  add_dependencies(backend_cuda tropism-cuda)
  set(CUDA_MODULE $<TARGET_FILE:tropism-cuda>)
endif()
target_compile_definitions(backend_cuda PRIVATE
  STALE_MODULE="$<TARGET_FILE:stale_module>" CUDA_MODULE="${CUDA_MODULE}")

# The NEON kernels, under an emulator. An aarch64 machine runs them in backend/kernels.
if(NOT TROPISM_SANITIZE AND NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  find_program(AARCH64_CC aarch64-linux-gnu-gcc)
  find_program(AARCH64_EMULATOR qemu-aarch64)
  if(AARCH64_CC AND AARCH64_EMULATOR)
    set(NEON_SOURCES ${CMAKE_CURRENT_LIST_DIR}/neon_main.c
      ${BACKEND}/call.c ${BACKEND}/check.c ${BACKEND}/check_call.c ${BACKEND}/check_pass.c
      ${BACKEND}/device.c ${BACKEND}/cpu/cpu.c ${BACKEND}/cpu/scalar.c ${BACKEND}/cpu/baseline.c
      ${BACKEND}/cpu/branches.c ${PROJECT_SOURCE_DIR}/src/base/pool.c
      ${PROJECT_SOURCE_DIR}/src/base/status.c ${PROJECT_SOURCE_DIR}/src/base/text.c)
    foreach(source ${NEON_SOURCES})
      get_filename_component(name ${source} NAME_WE)
      set(object ${CMAKE_CURRENT_BINARY_DIR}/neon_${name}.o)
      set(flags -O2)
      if(name STREQUAL baseline)
        set(flags ${KERNEL_FLAGS})
      endif()
      add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d
        COMMAND ${AARCH64_CC} -std=c11 -D_GNU_SOURCE ${flags} -ffunction-sections
          -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include -MMD -MF ${object}.d
          -c ${source} -o ${object})
      list(APPEND NEON_OBJECTS ${object})
    endforeach()
    # Unused functions are dropped, and with them the need for the rest of the library.
    add_custom_command(OUTPUT neon_check DEPENDS ${NEON_OBJECTS}
      COMMAND ${AARCH64_CC} -static -Wl,--gc-sections ${NEON_OBJECTS} -lm -o neon_check)
    add_custom_target(backend_neon ALL DEPENDS neon_check)
    add_test(NAME backend/neon COMMAND ${AARCH64_EMULATOR} neon_check)
    set_tests_properties(backend/neon PROPERTIES COST 60) # The longest starts first.
  else()
    add_test(NAME backend/neon
      COMMAND ${CMAKE_COMMAND} -E echo "skipped: needs aarch64-linux-gnu-gcc and qemu-aarch64")
    set_tests_properties(backend/neon PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
  endif()
endif()
