# Puts cargo's archive into the library, so that only the header's functions are exported.
#
# The archive also has Rust's standard library. So does any other Rust archive in the program, and if either was built
# with LTO, the two clash on symbols such as rust_eh_personality.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/exports.txt)
file(STRINGS cmake/exports.txt functions)
# A linker takes from an archive only what something asks for.
list(TRANSFORM functions PREPEND "--undefined=" OUTPUT_VARIABLE undefined)

if(BUILD_SHARED_LIBS)
    target_link_libraries(inferkit PRIVATE "${archive}")
    if(WIN32)
        list(JOIN functions "\n" lines)
        file(CONFIGURE OUTPUT inferkit.def CONTENT "EXPORTS\n${lines}\n")
        target_sources(inferkit PRIVATE "${PROJECT_BINARY_DIR}/inferkit.def")
    elseif(APPLE)
        list(TRANSFORM functions PREPEND "LINKER:-exported_symbol,_" OUTPUT_VARIABLE exported)
        target_link_options(inferkit PRIVATE ${exported} LINKER:-dead_strip)
    else()
        list(TRANSFORM undefined PREPEND "LINKER:")
        file(CONFIGURE OUTPUT inferkit.map CONTENT "{ global: inferkit_*; local: *; };\n")
        target_link_options(inferkit PRIVATE
            ${undefined} "LINKER:--version-script=${PROJECT_BINARY_DIR}/inferkit.map" LINKER:--gc-sections)
    endif()
elseif(can_hide)
    # Joins the archive into one object, in which the other symbols can then be local. Section groups are dissolved, or
    # the final link would drop ours for another library's of the same name. LLVM's bitcode is of no use once joined.
    # Sections of one name stay apart, or --gc-sections could keep them only all together.
    add_custom_command(OUTPUT inferkit.o
        COMMAND "${CMAKE_LINKER}" -r --unique --force-group-allocation ${undefined} "${archive}" -o joined.o
        COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=inferkit_* --strip-debug
            --remove-section=.llvmbc --remove-section=.llvmcmd joined.o inferkit.o
        COMMAND "${CMAKE_COMMAND}" -E rm joined.o
        DEPENDS inferkit_cargo "${archive}"
        VERBATIM)
    target_sources(inferkit PRIVATE "${PROJECT_BINARY_DIR}/inferkit.o")
else()
    message(STATUS "inferkit: this linker cannot hide Rust's symbols in a static library. "
        "If they clash with another Rust library's, set BUILD_SHARED_LIBS.")
    add_custom_command(TARGET inferkit POST_BUILD
        COMMAND "${CMAKE_COMMAND}" -E copy "${archive}" "$<TARGET_FILE:inferkit>"
        VERBATIM)
endif()
