include("${CMAKE_CURRENT_LIST_DIR}/agentwire-targets.cmake")
