# A thin front for CMake. Each target installs the packages that it lacks.

BUILD ?= build

.PHONY: all run test clean

all:
	@scripts/install-packages build
	cmake -G Ninja -S . -B "$(BUILD)" --log-level=WARNING $(CONFIGURE)
	cmake --build "$(BUILD)"

run: all
	"$(BUILD)/bin/hipcc" -O2 examples/saxpy.hip -o "$(BUILD)/saxpy"
	"$(BUILD)/saxpy"
	"$(BUILD)/bin/rosehip" bench --quick

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory all CONFIGURE=-DROSEHIP_TESTS=ON
	ctest --test-dir "$(BUILD)" --output-on-failure --parallel "$$(nproc)"

clean:
	rm -rf "$(BUILD)"
