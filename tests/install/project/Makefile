# The sample project, as a Makefile written for ROCm has it.
ROCM_PATH ?= /opt/rocm
HIP_PATH ?= $(shell hipconfig --path)

sample: main.o square.o
	$(HIP_PATH)/bin/hipcc $^ -o $@
square.o: square.cpp
	$(ROCM_PATH)/llvm/bin/clang++ -x hip --offload-arch=$(ARCHITECTURE) -c $<
main.o: main.cpp
	g++ $(shell hipconfig --cpp_config) -c $<

ARCHITECTURE = $(firstword $(shell $(ROCM_PATH)/bin/rocm_agent_enumerator))
