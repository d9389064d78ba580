# A project that builds agentwire as a part of itself. Its test copies the sources here.
cmake_minimum_required(VERSION 3.20)
project(consumer C)
enable_testing()

include(FetchContent)
FetchContent_Declare(agentwire GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(agentwire)

add_executable(triage triage.c)
target_link_libraries(triage PRIVATE agentwire::static)
