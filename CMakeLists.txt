cmake_minimum_required(VERSION 3.20)
project(jitwick VERSION 0.1.0 LANGUAGES C)

option(JITWICK_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/jitwick)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(
  -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
  -Wno-missing-field-initializers $<$<BOOL:${JITWICK_WERROR}>:-Werror>)
include_directories(src)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd>=1.5.1)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(XXHASH REQUIRED libxxhash)
pkg_check_modules(MONO mono-2)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)

# Each folder is a target, and links only what it may use.
function(add_folder name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_folder(format format)
target_include_directories(format SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
add_folder(agent_core agent/core format Threads::Threads)
add_folder(model model format PkgConfig::GLIB)
add_folder(read read model PkgConfig::ZSTD PkgConfig::ZLIB PkgConfig::LIBDW m)
add_folder(analyze analyze model m)
# Their loops over batches of events are written to be vectorised.
foreach(name model read analyze)
  target_compile_options(${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
endforeach()
add_folder(write write model PkgConfig::ZSTD PkgConfig::JANSSON)
add_folder(launch launch write)
add_folder(warm warm launch read analyze PkgConfig::LIBELF)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(jitwick ${cli_sources})
target_link_libraries(jitwick PRIVATE warm)
target_compile_definitions(jitwick PRIVATE JITWICK_VERSION="${PROJECT_VERSION}")
add_executable(jit-times src/cli/jit_times/main.c)
target_link_libraries(jit-times PRIVATE read analyze write)
install(TARGETS jitwick jit-times RUNTIME DESTINATION bin)

# Mono's own functions are resolved in the process that loads an agent.
function(add_mono_agent name)
  set(target mono-profiler-${name})
  add_library(${target} MODULE ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE ${MONO_INCLUDE_DIRS})
  target_link_libraries(${target} PRIVATE agent_core)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/agent/mono/exports.map LINKER:-z,nodelete)
  install(TARGETS ${target} LIBRARY DESTINATION lib/jitwick)
endfunction()

function(add_agent_alias name alias)
  set(link ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libmono-profiler-${alias}.so)
  add_custom_command(TARGET mono-profiler-${name} POST_BUILD BYPRODUCTS ${link}
    COMMAND ${CMAKE_COMMAND} -E create_symlink libmono-profiler-${name}.so ${link})
  install(FILES ${link} DESTINATION lib/jitwick)
endfunction()

if(MONO_FOUND)
  file(GLOB profiler_sources CONFIGURE_DEPENDS src/agent/mono/*.c)
  add_mono_agent(jitwick ${profiler_sources})
  add_agent_alias(jitwick logging)
  file(GLOB recorder_sources CONFIGURE_DEPENDS src/agent/mono/aot/*.c)
  add_mono_agent(jitwick-aot ${recorder_sources}
    src/agent/mono/outside_call.c src/agent/mono/reflection.c)
  add_agent_alias(jitwick-aot aot)
  file(GLOB loader_sources CONFIGURE_DEPENDS src/agent/mono/warm/*.c)
  add_mono_agent(jitwick_warm ${loader_sources})
else()
  message(WARNING "Mono's headers (libmono-2.0-dev) are missing, so the Mono agent is not built")
endif()

enable_testing()
add_subdirectory(tests)
add_subdirectory(bench)
