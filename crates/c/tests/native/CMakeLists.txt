# The C and C++ tests, under AddressSanitizer and UBSan. `cargo xtask outside` runs them.
cmake_minimum_required(VERSION 3.22)
project(inferkit_tests LANGUAGES C CXX)

# The sanitizers see Rust's allocations, but not its loads. Debug assertions check the slices that the wrapper makes.
set(INFERKIT_CARGO_FLAGS --features=test-panic --config=profile.release.package.inferkit-c.debug-assertions=true
    CACHE STRING "")
add_subdirectory(../.. inferkit)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-g -pedantic -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

enable_testing()
foreach(source misuse.c picking.c reply.c panic.cpp threads.cpp)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE inferkit::inferkit Threads::Threads)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
