# Each kernel set is one source compiled for its own instruction set; the rest of the library is
# compiled for the baseline, so one binary runs everywhere. None of these flags reorders a sum or
# assumes that numbers are finite.
set(KERNEL_FLAGS -O3 -ffp-contract=fast -fno-math-errno -fno-trapping-math -fopenmp-simd)
set(KERNELS ${PROJECT_SOURCE_DIR}/src/backend/cpu)

set_source_files_properties(${KERNELS}/baseline.c PROPERTIES COMPILE_OPTIONS "${KERNEL_FLAGS}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(AVX2_FLAGS ${KERNEL_FLAGS} -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  # On Skylake and its kin, a loop whose jump crosses a 32-byte line is decoded anew at every turn.
  include(CheckCCompilerFlag)
  check_c_compiler_flag(-Wa,-mbranches-within-32B-boundaries CAN_ALIGN_JUMPS)
  if(CAN_ALIGN_JUMPS)
    list(APPEND AVX2_FLAGS -Wa,-mbranches-within-32B-boundaries)
  endif()
  set_source_files_properties(${KERNELS}/avx2.c PROPERTIES COMPILE_OPTIONS "${AVX2_FLAGS}")
  set_source_files_properties(${KERNELS}/avx512.c PROPERTIES COMPILE_OPTIONS
    "${AVX2_FLAGS};-mavx512f;-mavx512dq;-mavx512vl;-mprefer-vector-width=512")
else()
  list(FILTER SOURCES EXCLUDE REGEX "/avx(2|512)\\.c$")
endif()
