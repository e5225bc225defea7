// Runs kernels.cl on the first OpenCL CPU device, in the launch shapes that kernels.hip uses.
#include "problems.h"
#include "shapes.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <err.h>
#include <stdlib.h>

// The assembler brings in the source, so that the program can be moved.
__asm__(".pushsection .rodata\nkernel_source: .incbin \"shapes.h\"\n.incbin \"kernels.cl\"\n"
        ".byte 0\n.popsection");
extern const char kernel_source[];

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernels[JOB_COUNT];

static void check(cl_int error) {
    if (error != CL_SUCCESS)
        errx(EXIT_FAILURE, "OpenCL error %d", error);
}

static cl_device_id find_cpu(void) {
    enum { MOST_PLATFORMS = 8 };
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    check(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
    cl_device_id device = NULL;
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS)
            return device;
    errx(EXIT_FAILURE, "there is no OpenCL CPU device");
}

const char *side_open(void) {
    static char name[256];
    cl_device_id device = find_cpu();
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    cl_int error = CL_SUCCESS;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error);
    queue = clCreateCommandQueue(context, device, 0, &error);
    check(error);
    const char *source = kernel_source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    check(error);
    check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    for (job_id id = 0; id < JOB_COUNT; id++) {
        kernels[id] = clCreateKernel(
            program, problem_kinds[id < EMPTY_LAUNCH ? id : EMPTY_LAUNCH].name, &error);
        check(error);
    }
    return name;
}

void *side_upload(const void *bytes, size_t size) {
    cl_int error = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, (void *)bytes, &error);
    check(error);
    return buffer;
}

void side_download(void *bytes, void *buffer, size_t size) {
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
}

void side_release(void *buffer) {
    check(clReleaseMemObject(buffer));
}

void side_wait(void) {
    check(clFinish(queue));
}

typedef struct {
    size_t grid[2]; // In work-items.
    size_t group[2];
} shape;

static shape shape_of(job_id id, size_t size) {
    switch (id) {
    case SAXPY_STRIDED:
    case HISTOGRAM:
        return (shape){{(size_t)STRIDED_BLOCKS * THREADS, 1}, {THREADS, 1}};
    case STENCIL:
        return (shape){{size, size}, {TILE, TILE_ROWS}};
    case TRANSPOSE:
        return (shape){{size, size / TILE * TILE_ROWS}, {TILE, TILE_ROWS}};
    case MATMUL:
        return (shape){{size, size}, {MATMUL_TILE, MATMUL_TILE}};
    case SOFTMAX:
        return (shape){{size * THREADS, 1}, {THREADS, 1}};
    default:
        return (shape){{size, 1}, {THREADS, 1}};
    }
}

void side_queue(const job *work) {
    if (work->id == REDUCE_SHUFFLE || work->id == HISTOGRAM) {
        const int zero = 0;
        const size_t bytes = (work->id == HISTOGRAM ? BINS : 1) * sizeof zero;
        check(
            clEnqueueFillBuffer(queue, work->output, &zero, sizeof zero, 0, bytes, 0, NULL, NULL));
    }
    cl_kernel kernel = kernels[work->id];
    cl_uint argument = 0;
    check(clSetKernelArg(kernel, argument++, sizeof work->size, &work->size));
    for (size_t i = 0; i < MOST_INPUTS && work->inputs[i] != NULL; i++)
        check(clSetKernelArg(kernel, argument++, sizeof(cl_mem), (const void *)&work->inputs[i]));
    check(clSetKernelArg(kernel, argument, sizeof(cl_mem), (const void *)&work->output));
    const shape launch = shape_of(work->id, (size_t)work->size);
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, launch.grid, launch.group, 0, NULL, NULL));
}
