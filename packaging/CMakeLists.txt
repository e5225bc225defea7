# What builds that were written for ROCm look for. tree/ is copied into the build tree and is
# installed, with HIP's version filled in.

# Not /usr/local, where the libraries and hipcc would come before an installed ROCm's.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
    set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE /opt/rosehip)
endif()
install(SCRIPT CheckPrefix.cmake ALL_COMPONENTS)

set(version_header ${PROJECT_SOURCE_DIR}/include/hip/hip_version.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} HIP_VERSION REGEX "define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM HIP_VERSION REPLACE ".* " "")
list(JOIN HIP_VERSION . HIP_VERSION)
set(HSA_VERSION 1.18.0) # That of ROCm 7's library.

function(install_from_build_tree path)
    cmake_path(GET path PARENT_PATH folder)
    install(${ARGN} ${PROJECT_BINARY_DIR}/${path} DESTINATION ./${folder} COMPONENT development)
endfunction()

function(rosehip_add_link path target)
    cmake_path(GET path PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/${path} SYMBOLIC)
    install_from_build_tree(${path} FILES)
endfunction()

file(GLOB_RECURSE paths RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tree CONFIGURE_DEPENDS tree/*)
foreach(path IN LISTS paths)
    configure_file(tree/${path} ${PROJECT_BINARY_DIR}/${path} @ONLY)
    if(path MATCHES "^(bin|lib/rosehip)/")
        install_from_build_tree(${path} PROGRAMS)
    else()
        install_from_build_tree(${path} FILES)
    endif()
endforeach()
rosehip_add_link(llvm lib/llvm)

include(CMakePackageConfigHelpers)
function(add_version_file package version)
    set(path lib/cmake/${package}/${package}-config-version.cmake)
    write_basic_package_version_file(${PROJECT_BINARY_DIR}/${path}
        VERSION ${version} COMPATIBILITY AnyNewerVersion)
    install_from_build_tree(${path} FILES)
endfunction()
add_version_file(hip ${HIP_VERSION})
add_version_file(hip-lang ${HIP_VERSION})
add_version_file(hiprtc ${HIP_VERSION})
add_version_file(hsa-runtime64 ${HSA_VERSION})

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/rosehip COMPONENT runtime)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/rosehip COMPONENT runtime)
