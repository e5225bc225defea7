// Graphs and stream capture. Declared so that programs build; no stream ever captures, and graphs
// are not supported.
#pragma once

#include "graph_types.h"

// The parameters that every call which adds a node starts with.
#define ROSEHIP_NEW_NODE \
    hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t afterCount

ROSEHIP_BEGIN_CALLS

ROSEHIP_STREAM_CALL(hipStreamIsCapturing, hipStream_t stream, hipStreamCaptureStatus *status);
ROSEHIP_STREAM_CALL(hipStreamGetCaptureInfo, hipStream_t stream, hipStreamCaptureStatus *status,
                    unsigned long long *id);
ROSEHIP_STREAM_CALL(hipStreamGetCaptureInfo_v2, hipStream_t stream, hipStreamCaptureStatus *status,
                    unsigned long long *id ROSEHIP_DEFAULT(NULL),
                    hipGraph_t *graph ROSEHIP_DEFAULT(NULL),
                    const hipGraphNode_t **after ROSEHIP_DEFAULT(NULL),
                    size_t *afterCount ROSEHIP_DEFAULT(NULL));
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode);
ROSEHIP_STREAM_CALL(hipStreamBeginCapture, hipStream_t stream, hipStreamCaptureMode mode);
ROSEHIP_STREAM_CALL(hipStreamEndCapture, hipStream_t stream, hipGraph_t *graph);
hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
                                        const hipGraphNode_t *after, const hipGraphEdgeData *edges,
                                        size_t afterCount, hipStreamCaptureMode mode);
hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t *after,
                                              size_t afterCount, unsigned flags ROSEHIP_DEFAULT(0));

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags);
hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph);
hipError_t hipGraphDestroy(hipGraph_t graph);
hipError_t hipGraphDebugDotPrint(hipGraph_t graph, const char *path, unsigned flags);
hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                   const hipGraphNode_t *to, size_t count);
hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                      const hipGraphNode_t *to, size_t count);
hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to,
                            size_t *count);
hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);
hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);
hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count);
hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count);
hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type);
hipError_t hipGraphNodeFindInClone(hipGraphNode_t *twin, hipGraphNode_t node, hipGraph_t clone);
hipError_t hipGraphDestroyNode(hipGraphNode_t node);

hipError_t hipGraphInstantiate(hipGraphExec_t *exec, hipGraph_t graph, hipGraphNode_t *failed,
                               char *log, size_t logSize);
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *exec, hipGraph_t graph,
                                        unsigned long long flags);
hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *exec, hipGraph_t graph,
                                         hipGraphInstantiateParams *params);
hipError_t hipGraphUpload(hipGraphExec_t exec, hipStream_t stream);
ROSEHIP_STREAM_CALL(hipGraphLaunch, hipGraphExec_t exec, hipStream_t stream);
hipError_t hipGraphExecGetFlags(hipGraphExec_t exec, unsigned long long *flags);
hipError_t hipGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph, hipGraphNode_t *failed,
                              hipGraphExecUpdateResult *result);
hipError_t hipGraphExecDestroy(hipGraphExec_t exec);
hipError_t hipGraphNodeGetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned *enabled);
hipError_t hipGraphNodeSetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned enabled);

hipError_t hipGraphAddEmptyNode(ROSEHIP_NEW_NODE);
hipError_t hipGraphAddNode(ROSEHIP_NEW_NODE, hipGraphNodeParams *params);
hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams *params);
hipError_t hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                     hipGraphNodeParams *params);

hipError_t hipGraphAddKernelNode(ROSEHIP_NEW_NODE, const hipKernelNodeParams *params);
hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *params);
hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *params);
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                           const hipKernelNodeParams *params);

hipError_t hipGraphAddMemcpyNode(ROSEHIP_NEW_NODE, const hipMemcpy3DParms *params);
hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms *params);
hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms *params);
hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                           hipMemcpy3DParms *params);

hipError_t hipGraphAddMemsetNode(ROSEHIP_NEW_NODE, const hipMemsetParams *params);
hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *params);
hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams *params);
hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                           const hipMemsetParams *params);

hipError_t hipGraphAddHostNode(ROSEHIP_NEW_NODE, const hipHostNodeParams *params);
hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *params);
hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams *params);
hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                         const hipHostNodeParams *params);

hipError_t hipGraphAddBatchMemOpNode(ROSEHIP_NEW_NODE, const hipBatchMemOpNodeParams *params);
hipError_t hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node, hipBatchMemOpNodeParams *params);
hipError_t hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node, hipBatchMemOpNodeParams *params);
hipError_t hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                               const hipBatchMemOpNodeParams *params);

hipError_t
hipGraphAddExternalSemaphoresSignalNode(ROSEHIP_NEW_NODE,
                                        const hipExternalSemaphoreSignalNodeParams *params);
hipError_t
hipGraphExternalSemaphoresSignalNodeGetParams(hipGraphNode_t node,
                                              hipExternalSemaphoreSignalNodeParams *params);
hipError_t
hipGraphExternalSemaphoresSignalNodeSetParams(hipGraphNode_t node,
                                              const hipExternalSemaphoreSignalNodeParams *params);
hipError_t hipGraphExecExternalSemaphoresSignalNodeSetParams(
    hipGraphExec_t exec, hipGraphNode_t node, const hipExternalSemaphoreSignalNodeParams *params);

hipError_t hipGraphAddExternalSemaphoresWaitNode(ROSEHIP_NEW_NODE,
                                                 const hipExternalSemaphoreWaitNodeParams *params);
hipError_t hipGraphExternalSemaphoresWaitNodeGetParams(hipGraphNode_t node,
                                                       hipExternalSemaphoreWaitNodeParams *params);
hipError_t
hipGraphExternalSemaphoresWaitNodeSetParams(hipGraphNode_t node,
                                            const hipExternalSemaphoreWaitNodeParams *params);
hipError_t
hipGraphExecExternalSemaphoresWaitNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                const hipExternalSemaphoreWaitNodeParams *params);

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipKernelNodeAttrID id,
                                          hipKernelNodeAttrValue *value);
hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipKernelNodeAttrID id,
                                          const hipKernelNodeAttrValue *value);
hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t src, hipGraphNode_t dst);

hipError_t hipGraphAddMemcpyNode1D(ROSEHIP_NEW_NODE, void *dst, const void *src, size_t size,
                                   hipMemcpyKind kind);
hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *dst, const void *src,
                                         size_t size, hipMemcpyKind kind);
hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec, hipGraphNode_t node, void *dst,
                                             const void *src, size_t size, hipMemcpyKind kind);

hipError_t hipGraphAddMemcpyNodeFromSymbol(ROSEHIP_NEW_NODE, void *dst, const void *symbol,
                                           size_t size, size_t offset, hipMemcpyKind kind);
hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *dst, const void *symbol,
                                                 size_t size, size_t offset, hipMemcpyKind kind);
hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                     void *dst, const void *symbol, size_t size,
                                                     size_t offset, hipMemcpyKind kind);

hipError_t hipGraphAddMemcpyNodeToSymbol(ROSEHIP_NEW_NODE, const void *symbol, const void *src,
                                         size_t size, size_t offset, hipMemcpyKind kind);
hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void *symbol,
                                               const void *src, size_t size, size_t offset,
                                               hipMemcpyKind kind);
hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                   const void *symbol, const void *src, size_t size,
                                                   size_t offset, hipMemcpyKind kind);

hipError_t hipGraphAddEventRecordNode(ROSEHIP_NEW_NODE, hipEvent_t event);
hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event);
hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event);
hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
                                               hipEvent_t event);

hipError_t hipGraphAddEventWaitNode(ROSEHIP_NEW_NODE, hipEvent_t event);
hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event);
hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event);
hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
                                             hipEvent_t event);

hipError_t hipGraphAddChildGraphNode(ROSEHIP_NEW_NODE, hipGraph_t child);
hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *child);
hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                               hipGraph_t child);

hipError_t hipGraphAddMemAllocNode(ROSEHIP_NEW_NODE, hipMemAllocNodeParams *params);
hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams *params);
hipError_t hipGraphAddMemFreeNode(ROSEHIP_NEW_NODE, void *ptr);
hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *ptr);
hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                         void *value);
hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                         void *value);
hipError_t hipDeviceGraphMemTrim(int device);

hipError_t hipDrvGraphAddMemcpyNode(ROSEHIP_NEW_NODE, const HIP_MEMCPY3D *params, hipCtx_t context);
hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                              const HIP_MEMCPY3D *params, hipCtx_t context);
hipError_t hipDrvGraphAddMemsetNode(ROSEHIP_NEW_NODE, const hipMemsetParams *params,
                                    hipCtx_t context);
hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                              const hipMemsetParams *params, hipCtx_t context);
hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D *params);
hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D *params);
hipError_t hipDrvGraphAddMemFreeNode(ROSEHIP_NEW_NODE, hipDeviceptr_t ptr);

hipError_t hipUserObjectCreate(hipUserObject_t *object, void *ptr, hipHostFn_t destroy,
                               unsigned count, unsigned flags);
hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned count ROSEHIP_DEFAULT(1));
hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned count ROSEHIP_DEFAULT(1));
hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object,
                                    unsigned count ROSEHIP_DEFAULT(1),
                                    unsigned flags ROSEHIP_DEFAULT(0));
hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object,
                                     unsigned count ROSEHIP_DEFAULT(1));

ROSEHIP_END_CALLS
