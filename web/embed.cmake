# Puts the page's source into the `write` library, and the recorder's into `runtime`. The build runs
# this file again, as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB web_sources CONFIGURE_DEPENDS web/*.html web/*.css web/*.js)
  add_custom_command(
    OUTPUT web_files.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=web_files.c -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${web_sources} ${CMAKE_CURRENT_LIST_FILE})
  target_sources(write PRIVATE web_files.c)
  file(GLOB recorder_sources CONFIGURE_DEPENDS web/recorder/*.js)
  add_custom_command(
    OUTPUT recorder_script.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=recorder_script.c -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${recorder_sources} ${CMAKE_CURRENT_LIST_FILE})
  target_sources(runtime PRIVATE recorder_script.c)
  return()
endif()

function(append_array name text)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  string(APPEND code "const char ${name}[] = {${bytes}0};\n")
  set(code "${code}" PARENT_SCOPE)
endfunction()

set(folder ${CMAKE_CURRENT_LIST_DIR})
if(OUTPUT STREQUAL recorder_script.c)
  string(APPEND folder /recorder)
endif()

# The modules become one by losing their imports. So their top-level names must all differ, and only
# main.js, which comes last, may use another module while it loads.
file(GLOB modules ${folder}/*.js)
list(FILTER modules EXCLUDE REGEX "/main\\.js$")
foreach(module ${modules} ${folder}/main.js)
  file(READ ${module} source)
  string(REGEX REPLACE "\nimport {[^}]*} from \"[^\"]*\";" "" source "${source}")
  string(REPLACE "\nexport " "\n" source "${source}")
  string(APPEND script "${source}")
endforeach()

if(OUTPUT STREQUAL recorder_script.c)
  set(code "#include \"runtime/browser/recorder_script.h\"\n")
  append_array(recorder_script "${script}")
  file(WRITE ${OUTPUT} "${code}")
  return()
endif()

file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html template)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css style)

set(code "#include \"write/page/html.h\"\n")
append_array(web_template "${template}")
append_array(web_style "${style}")
append_array(web_script "${script}")
file(WRITE ${OUTPUT} "${code}")
