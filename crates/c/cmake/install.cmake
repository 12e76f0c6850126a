# Installs the library, the headers, a CMake package and a pkg-config file. Both of those find the rest by relative
# paths, so `cmake --install --prefix` works, and the installed tree can be moved.

include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/inferkit")
install(TARGETS inferkit EXPORT inferkit)
install(FILES include/inferkit.h include/inferkit.hpp TYPE INCLUDE)
install(FILES ../../LICENSE-APACHE ../../LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATADIR}/licenses/inferkit")
install(EXPORT inferkit NAMESPACE inferkit:: FILE inferkit-config.cmake DESTINATION "${package_dir}")
# No release breaks a program that was written against an earlier one.
write_basic_package_version_file(inferkit-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/inferkit-config-version.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(needed "")
if(NOT BUILD_SHARED_LIBS)
    list(JOIN system_libraries " " needed)
endif()
file(CONFIGURE OUTPUT inferkit.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${pcfiledir}/@to_include@

Name: inferkit
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -linferkit @needed@
]])
install(FILES "${PROJECT_BINARY_DIR}/inferkit.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
