# Each program here is a target of its own name. Those that need more than the core add it below.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source ${examples})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE agentwire-static)
endforeach()
