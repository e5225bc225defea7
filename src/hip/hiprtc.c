// libhiprtc, which lets programs link and load, and tells them that it compiles nothing.
#include <hip/hip_version.h>
#include <hip/hiprtc.h>

// hiprtc has no code for "not supported".
#define REFUSAL HIPRTC_ERROR_INTERNAL_ERROR

// None reads its arguments, so one signature serves them all. The label gives each its real name.
#define REFUSE(name)                                             \
    hiprtcResult rh_refuse_##name(void) __asm__("hiprtc" #name); \
    hiprtcResult rh_refuse_##name(void) {                        \
        return REFUSAL;                                          \
    }

REFUSE(AddNameExpression)
REFUSE(CompileProgram)
REFUSE(CreateProgram)
REFUSE(DestroyProgram)
REFUSE(GetBitcode)
REFUSE(GetBitcodeSize)
REFUSE(GetCode)
REFUSE(GetCodeSize)
REFUSE(GetProgramLog)
REFUSE(GetProgramLogSize)
REFUSE(GetLoweredName)
REFUSE(LinkAddData)
REFUSE(LinkAddFile)
REFUSE(LinkComplete)
REFUSE(LinkCreate)
REFUSE(LinkDestroy)

const char *hiprtcGetErrorString(hiprtcResult result) {
    return result == HIPRTC_SUCCESS ? "HIPRTC_SUCCESS"
                                    : "rosehip does not support compiling at run time";
}

hiprtcResult hiprtcVersion(int *major, int *minor) {
    if (major == NULL || minor == NULL)
        return HIPRTC_ERROR_INVALID_INPUT;
    *major = HIP_VERSION_MAJOR;
    *minor = HIP_VERSION_MINOR;
    return HIPRTC_SUCCESS;
}
