# Has cargo build the Rust code as one archive. It is optimised in every configuration, since unoptimised vector code is
# hundreds of times slower.

find_program(INFERKIT_CARGO cargo PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT INFERKIT_CARGO)
    message(FATAL_ERROR "inferkit needs Rust's cargo: install Rust from https://rustup.rs, or set INFERKIT_CARGO")
endif()
cmake_path(GET INFERKIT_CARGO PARENT_PATH rust_bin)
find_program(INFERKIT_RUSTC rustc HINTS "${rust_bin}" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(INFERKIT_RUST_TARGET "" CACHE STRING "Rust's name for the target, where CMake's settings do not give it")
set(INFERKIT_CARGO_FLAGS "" CACHE STRING "A list of further arguments for cargo, such as --offline")
set(INFERKIT_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

include(cmake/target.cmake)
execute_process(COMMAND "${INFERKIT_RUSTC}" --print host-tuple
    OUTPUT_VARIABLE host OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(advice "Set INFERKIT_RUST_TARGET to one of `rustc --print target-list`, and install it with `rustup target add`.")
if(INFERKIT_RUST_TARGET)
    set(triple "${INFERKIT_RUST_TARGET}")
else()
    inferkit_rust_target("${host}")
    if(NOT triple)
        message(FATAL_ERROR "inferkit does not know Rust's target for ${unknown}. ${advice}")
    endif()
endif()
message(STATUS "inferkit: Rust's target is ${triple}")

# Only Rust's standard library needs anything of the system, so a crate of one empty function gives the list.
set(probe "${PROJECT_BINARY_DIR}/probe")
file(WRITE "${probe}/probe.rs" "#[no_mangle] pub extern \"C\" fn probe() {}\n")
execute_process(
    COMMAND "${INFERKIT_RUSTC}" probe.rs --crate-type=staticlib --target=${triple} --print=native-static-libs -o probe.a
    WORKING_DIRECTORY "${probe}" ERROR_VARIABLE notes RESULT_VARIABLE failed)
if(failed)
    message(FATAL_ERROR "Rust cannot build for ${triple}:\n${notes}")
endif()
string(REGEX MATCH "native-static-libs:[^\n]*" notes "${notes}")
string(REGEX MATCHALL " -l[^ ]+|[^ ]+\\.lib" system_libraries "${notes}")
list(TRANSFORM system_libraries STRIP)
# The C compiler adds these two itself, in the form that suits a static or a dynamic link.
list(REMOVE_ITEM system_libraries -lc -lgcc_s)

# CMake sees no cross-compilation in -m32, or in CC=aarch64-linux-gnu-gcc. Only a link shows that the host is wrong.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND triple STREQUAL host AND NOT INFERKIT_RUST_TARGET)
    file(WRITE "${probe}/main.c" "void probe(void);\nint main(void) { probe(); return 0; }\n")
    set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
    try_compile(inferkit_host_links "${probe}" "${probe}/main.c"
        LINK_LIBRARIES "${probe}/probe.a" ${system_libraries} OUTPUT_VARIABLE notes)
    if(NOT inferkit_host_links)
        message(FATAL_ERROR "${notes}\nThe C compiler cannot link Rust code that was built for ${triple}. ${advice}")
    endif()
endif()
file(REMOVE_RECURSE "${probe}")

set(archive "${INFERKIT_CARGO_TARGET_DIR}/${triple}/c/libinferkit_c.a")
if(triple MATCHES "-msvc$")
    cmake_path(REPLACE_FILENAME archive inferkit_c.lib)
endif()

# The profile has LTO, so its archive would clash with any other Rust archive unless exports.cmake can hide its symbols.
set(linker_help "")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY)
    execute_process(COMMAND "${CMAKE_LINKER}" --help OUTPUT_VARIABLE linker_help ERROR_QUIET)
endif()
set(can_hide ON)
set(no_lto "")
if(NOT BUILD_SHARED_LIBS AND NOT linker_help MATCHES "--force-group-allocation")
    set(can_hide OFF)
    set(no_lto --config=profile.c.lto=false)
endif()

# It runs in every build, since cargo knows best what has changed. Make does not pass on the job server in MAKEFLAGS.
add_custom_target(inferkit_cargo
    COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS "RUSTC=${INFERKIT_RUSTC}"
        "${INFERKIT_CARGO}" rustc --profile=c ${no_lto} --locked --lib --crate-type=staticlib --target=${triple}
        "--target-dir=${INFERKIT_CARGO_TARGET_DIR}" ${INFERKIT_CARGO_FLAGS}
    BYPRODUCTS "${archive}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
