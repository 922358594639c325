cmake_minimum_required(VERSION 3.18)

set(SM "" CACHE STRING "The SMs to build cubins for, such as 80,86")
if(SM)
  string(REPLACE "," ";" CMAKE_CUDA_ARCHITECTURES "${SM}")
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES APPEND -real)
endif()

project(squares LANGUAGES CUDA)
add_executable(squares squares.cu)
install(TARGETS squares)
