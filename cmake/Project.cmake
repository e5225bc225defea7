# Settings that every C target of the project shares.

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the shape of an installed one, and both can be moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
# Otherwise CMake pads the path with empty entries, which the loader takes for the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

add_compile_definitions(_GNU_SOURCE RH_VERSION="${PROJECT_VERSION}")
add_compile_options(
    -Wall -Wextra -Wpedantic -Werror -Wconversion -Wshadow -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wimplicit-fallthrough
    -fno-semantic-interposition -fno-plt
    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)

set(ROSEHIP_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize= takes them")
if(ROSEHIP_SANITIZE)
    add_compile_options(-fsanitize=${ROSEHIP_SANITIZE} -fno-sanitize-recover=all -g)
    add_link_options(-fsanitize=${ROSEHIP_SANITIZE})
endif()
