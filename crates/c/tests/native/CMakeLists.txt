# The C and C++ tests, under AddressSanitizer and UBSan. `cargo xtask outside` runs them.
cmake_minimum_required(VERSION 3.22)
project(inferkit_tests LANGUAGES C CXX)

# The sanitizers see Rust's allocations, but not its loads. Debug assertions check the slices that the wrapper makes.
set(INFERKIT_CARGO_FLAGS --features=test-panic --config=profile.c.package.inferkit-c.debug-assertions=true
    CACHE STRING "")
add_subdirectory(../.. inferkit)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-g -pedantic -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

file(WRITE "${PROJECT_BINARY_DIR}/model/generation_config.json" [[{"eos_token_id": 9, "temperature": 0.6}]])
file(WRITE "${PROJECT_BINARY_DIR}/model/tokenizer.json"
    [[{"model": {"vocab": {"a": 0, "\u00e2": 1, "b": 5, "c": 9}}, "decoder": {"type": "ByteLevel"}}]])

enable_testing()
foreach(source generation.c misuse.c picking.c reply.c owners.cpp panic.cpp threads.cpp)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE inferkit::inferkit Threads::Threads)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
target_compile_options(owners PRIVATE -fno-exceptions -fno-rtti -Wconversion -Wshadow)

# picking.c only picks, so it must link none of the code for tokenizer files, replies or tool calls.
target_link_options(picking PRIVATE LINKER:--gc-sections)
add_test(NAME picking_links_only_the_sampler COMMAND "${CMAKE_NM}" --demangle $<TARGET_FILE:picking>)
set_tests_properties(picking_links_only_the_sampler PROPERTIES
    PASS_REGULAR_EXPRESSION inferkit_argmax FAIL_REGULAR_EXPRESSION "inferkit_(generat|strutil|toolcall)|json5::")

add_test(NAME rusts_target_follows_cmakes_settings
    COMMAND "${CMAKE_COMMAND}" "-DRUSTC=${INFERKIT_RUSTC}" -P "${PROJECT_SOURCE_DIR}/target.cmake")
# The compiler's own check is told not to link, so this needs no 32-bit C library.
add_test(NAME m32_is_not_built_for_the_host
    COMMAND "${CMAKE_COMMAND}" -S "${inferkit_SOURCE_DIR}" -B m32
        -DCMAKE_C_FLAGS=-m32 -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY)
set_tests_properties(m32_is_not_built_for_the_host PROPERTIES PASS_REGULAR_EXPRESSION "cannot link Rust code")
