# Defines polylbm::fft_libraries if FFTW is there. It has cuFFT too if the project has enabled CUDA by now.

find_package(PkgConfig QUIET)
pkg_check_modules(polylbm_fftw QUIET IMPORTED_TARGET GLOBAL fftw3 fftw3f)

if(polylbm_fftw_FOUND AND NOT TARGET polylbm::fft_libraries)
  add_library(polylbm::fft_libraries INTERFACE IMPORTED GLOBAL)
  target_link_libraries(polylbm::fft_libraries INTERFACE PkgConfig::polylbm_fftw)
  if(CMAKE_CUDA_COMPILER_LOADED)
    find_library(polylbm_cufft cufft HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
    target_link_libraries(polylbm::fft_libraries INTERFACE ${polylbm_cufft})
  endif()
endif()
