# rocm_agent_enumerator, which answers to the names of LLVM's like tools too.

add_executable(rocm_agent_enumerator main.c)
target_link_libraries(rocm_agent_enumerator PRIVATE hsa-runtime64)
install(TARGETS rocm_agent_enumerator COMPONENT development)

foreach(name amdgpu-arch offload-arch)
    rosehip_add_link(lib/llvm/bin/${name} ../../../bin/rocm_agent_enumerator)
endforeach()
