# What is installed beside the programs, and the Debian package of it all.
foreach(program jitwick jit-times)
  set(page ${PROJECT_BINARY_DIR}/${program}.1)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} share/man-page.sh VERBATIM
    COMMAND ${PROJECT_SOURCE_DIR}/share/man-page.sh $<TARGET_FILE:${program}> ${page} ${PROJECT_VERSION})
  add_custom_target(${program}-manual ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION share/man/man1)
endforeach()
install(FILES share/jitwick.bash DESTINATION share/bash-completion/completions RENAME jitwick)
# Debian's zsh looks in site-functions only below /usr/local.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"/usr$\" AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${PROJECT_SOURCE_DIR}/share/jitwick.zsh\"
    DESTINATION \"\${CMAKE_INSTALL_PREFIX}/share/zsh/\${folder}\" RENAME _jitwick)")
install(FILES README.md DESTINATION share/doc/jitwick)
install(FILES LICENSE DESTINATION share/doc/jitwick RENAME copyright)
install(DIRECTORY docs DESTINATION share/doc/jitwick)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The jitwick project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler for Mono, the JVM and .NET")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Shows where a program spends time and memory, and turns the profile into a faster start.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# On Mono, `warm` needs the assembler and the linker.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mono-runtime, binutils, default-jre-headless, chromium")
set(CPACK_STRIP_FILES ON)
include(CPack)
