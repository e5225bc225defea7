// The fake driver's sharing between processes.
#include "support/fake_cuda/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    pid_t process;
    int file;
    off_t offset;
    size_t size;
} exported_block;

CUresult cuIpcGetMemHandle(CUipcMemHandle *out, CUaddress base) {
    FAKE_ENTER(FAKE_TAKES);
    const fake_region *region = fake_region_find(base, 1);
    FAKE_RULE(region != NULL && region->type == FAKE_ALLOCATED && region->range.base == base,
              FAKE_INVALID_VALUE);
    const fake_physical *physical = region->physical;
    *out = (CUipcMemHandle){0};
    memcpy(out, &(exported_block){getpid(), physical->file, physical->offset, physical->size},
           sizeof(exported_block));
    return CUDA_SUCCESS;
}

CUresult cuIpcOpenMemHandle_v2(CUaddress *out, CUipcMemHandle handle, unsigned flags) {
    FAKE_ENTER(FAKE_TAKES);
    exported_block block;
    memcpy(&block, &handle, sizeof block);
    FAKE_RULE(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, FAKE_INVALID_VALUE);
    FAKE_RULE(block.process != getpid(), FAKE_INVALID_CONTEXT);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", block.process, block.file);
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return FAKE_INVALID_HANDLE;
    fake_physical *physical;
    FAKE_TRY(fake_physical_import(file, block.offset, block.size, &physical));
    return fake_block_create(FAKE_OPENED, physical, block.size, out);
}

CUresult cuIpcCloseMemHandle(CUaddress base) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    return fake_block_destroy(base, 1U << FAKE_OPENED);
}

CUresult cuMemExportToShareableHandle(void *out, CUmemHandle handle, int type, uint64_t flags) {
    FAKE_ENTER(FAKE_MAY_FAIL);
    const fake_physical *physical = fake_handle_find(handle);
    FAKE_RULE(physical != NULL && physical->exportable, FAKE_INVALID_VALUE);
    FAKE_RULE(type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && flags == 0, FAKE_INVALID_VALUE);
    const int file = fcntl(physical->file, F_DUPFD_CLOEXEC, 0);
    if (file < 0)
        return FAKE_OUT_OF_MEMORY;
    *(int *)out = file;
    return CUDA_SUCCESS;
}

CUresult cuMemImportFromShareableHandle(CUmemHandle *out, void *shared, int type) {
    FAKE_ENTER(FAKE_MAY_FAIL);
    FAKE_RULE(type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, FAKE_INVALID_VALUE);
    const int given = (int)(intptr_t)shared;
    struct stat file;
    if (fstat(given, &file) != 0 || file.st_size == 0 || (size_t)file.st_size % FAKE_GRANULE != 0)
        return FAKE_INVALID_VALUE;
    fake_physical *physical;
    FAKE_TRY(
        fake_physical_import(fcntl(given, F_DUPFD_CLOEXEC, 0), 0, (size_t)file.st_size, &physical));
    *out = fake_handle_create(physical);
    return CUDA_SUCCESS;
}
