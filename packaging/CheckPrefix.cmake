# Runs before anything is installed. rosehip's files have ROCm's names, so it would overwrite one.

set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
file(GLOB own "${prefix}/lib/librosehip.so*" "${prefix}/lib/rosehip")
file(GLOB others "${prefix}/bin/hipcc" "${prefix}/include/hip"
    "${prefix}/lib*/libamdhip64.so*" "${prefix}/lib/*/libamdhip64.so*"
    "${prefix}/lib*/libhsa-runtime64.so*" "${prefix}/lib/*/libhsa-runtime64.so*")
if(others AND NOT own)
    list(GET others 0 other)
    message(FATAL_ERROR "${other} belongs to another HIP or HSA. Choose a different --prefix.")
endif()
