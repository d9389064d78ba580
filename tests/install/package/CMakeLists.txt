# A project that finds an installed agentwire. Its test copies the sources here.
cmake_minimum_required(VERSION 3.20)
project(consumer C)

find_package(agentwire 0.1 REQUIRED)

add_executable(triage triage.c)
target_link_libraries(triage PRIVATE agentwire::agentwire)
add_executable(triage-static triage.c)
target_link_libraries(triage-static PRIVATE agentwire::static)

add_executable(count_calls count_calls.c)
target_link_libraries(count_calls PRIVATE agentwire::http)
add_executable(count_calls-static count_calls.c)
target_link_libraries(count_calls-static PRIVATE agentwire::http-static)

add_custom_target(version ALL COMMAND agentwire::command --version > version.txt)
