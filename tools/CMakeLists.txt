file(GLOB command_sources CONFIGURE_DEPENDS *.c)
add_executable(agentwire ${command_sources})
target_link_libraries(agentwire PRIVATE agentwire-static)

install(TARGETS agentwire)
