# The code that protoc-c makes of pprof.proto, which is held to none of our warnings.
find_program(PROTOC_C protoc-c REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated/pprof)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/pprof.pb-c.c ${generated}/pprof.pb-c.h
  COMMAND ${PROTOC_C} --c_out=${generated} --proto_path=${CMAKE_CURRENT_LIST_DIR} pprof.proto
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/pprof.proto)
add_library(pprof_messages STATIC ${generated}/pprof.pb-c.c)
target_compile_options(pprof_messages PRIVATE -w)
target_include_directories(pprof_messages SYSTEM PUBLIC ${generated})
target_link_libraries(pprof_messages PUBLIC PkgConfig::PROTOBUF_C)
target_link_libraries(write PRIVATE pprof_messages PkgConfig::ZLIB)
