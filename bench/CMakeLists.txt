if(MONO_FOUND)
  add_library(mono-profiler-floor MODULE floor.c)
  target_include_directories(mono-profiler-floor SYSTEM PRIVATE ${MONO_INCLUDE_DIRS})
  set_target_properties(mono-profiler-floor PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
