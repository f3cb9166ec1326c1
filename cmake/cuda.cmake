# The CUDA module, which the library loads from its own folder when a GPU is asked for.
option(TROPISM_CUDA "Build the CUDA module, if nvcc is found" ON)
if(NOT TROPISM_CUDA OR TROPISM_SANITIZE)
  return()
endif()

find_package(CUDAToolkit 12.3 QUIET)
if(NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT TARGET CUDA::cublas)
  message(STATUS "No CUDA toolkit of version 12.3 or later: the CUDA module is left out")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
# Machine code for Hopper. For other GPUs the driver compiles the module when it is first used.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90)
endif()
enable_language(CUDA)

add_library(tropism-cuda MODULE src/backend/cuda/driver.cu)
target_include_directories(tropism-cuda PRIVATE include src)
target_link_libraries(tropism-cuda PRIVATE CUDA::cublas)
# As on the CPU, denormal numbers are flushed to zero.
target_compile_options(tropism-cuda PRIVATE -ftz=true -lineinfo)
set_target_properties(tropism-cuda PROPERTIES
  CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  install(TARGETS tropism-cuda LIBRARY DESTINATION tropism COMPONENT python)
endif()
