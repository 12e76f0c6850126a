# The example on llama.cpp, its test, and the benchmark. docs/c.md says how to build them.
cmake_minimum_required(VERSION 3.22)
project(inferkit_on_llama_cpp LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(llama REQUIRED)
add_subdirectory(.. inferkit)

# conda-forge's llama.cpp needs the C++ library beside it, which may be newer than the compiler's.
link_directories("${LLAMA_LIB_DIR}")

add_executable(generate generate.cpp)
target_link_libraries(generate PRIVATE inferkit::inferkit llama)

option(BENCHMARK "Build the benchmark, which needs nlohmann/json" OFF)
if(BENCHMARK)
    find_package(nlohmann_json 3 REQUIRED)
    add_executable(in_loop in_loop.cpp)
    target_link_libraries(in_loop PRIVATE inferkit::inferkit llama nlohmann_json::nlohmann_json)
endif()

set(python python3)
if(DEFINED ENV{INFERKIT_PYTHON})
    set(python "$ENV{INFERKIT_PYTHON}")
endif()
set(scripts to_gguf.py scripted_gguf.py)
set(models smollm2.gguf scripted.gguf)
foreach(script model IN ZIP_LISTS scripts models)
    add_custom_command(OUTPUT ${model} DEPENDS ${script}
        COMMAND "${python}" "${PROJECT_SOURCE_DIR}/${script}" ${model} VERBATIM)
endforeach()
add_custom_target(model DEPENDS ${models})

enable_testing()
add_test(NAME the_example_agrees_with_llama_cpp_and_follows_the_gguf
    COMMAND "${PROJECT_SOURCE_DIR}/test.sh" $<TARGET_FILE:generate> "${LLAMA_BIN_DIR}/llama-completion" ${models})
