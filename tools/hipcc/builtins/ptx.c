// The primitives on NVIDIA.
#include "builtins/primitives.h"
#include "kernel/multi_grid.h"

#include <stdbool.h>

#define LANES 32

// The driver supplies these.
void *malloc(size_t size);
void free(void *pointer);
_Noreturn void __assertfail(const char *text, const char *file, uint32_t line, const char *function,
                            size_t character_bytes);

#define DEFINE_READER(name, special)                   \
    void __rh_read_##name(uint32_t *out) {             \
        out[0] = __nvvm_read_ptx_sreg_##special##_x(); \
        out[1] = __nvvm_read_ptx_sreg_##special##_y(); \
        out[2] = __nvvm_read_ptx_sreg_##special##_z(); \
    }
DEFINE_READER(thread_index, tid)
DEFINE_READER(block_index, ctaid)
DEFINE_READER(block_size, ntid)
DEFINE_READER(grid_size, nctaid)

uint32_t __rh_lane(void) {
    return __nvvm_read_ptx_sreg_laneid();
}

// hipcc replaces the question to the hardware with a better answer wherever it can.
static uint32_t members(uint64_t mask) {
    return __builtin_constant_p(mask) && mask == 0 ? __nvvm_activemask() : (uint32_t)mask;
}

// Returns once no lane is at an earlier site, with the lanes that are at this one. Since Volta, a
// warp's instruction completes across lanes that stand at different copies of it.
__attribute__((always_inline)) uint32_t __rh_join(uint32_t site) {
    for (;;) {
        const uint32_t peers = __nvvm_match_any_sync_i32(UINT32_MAX, site);
        uint32_t left = __nvvm_vote_ballot_sync(UINT32_MAX, true);
        if (__builtin_expect(peers == left, true))
            return peers;
        bool earliest = true;
#pragma clang loop unroll(disable)
        while (left != 0) {
            const uint32_t other =
                __nvvm_shfl_sync_idx_i32(UINT32_MAX, site, __builtin_ctz(left), LANES - 1);
            earliest &= site <= other;
            left &= __nvvm_vote_ballot_sync(UINT32_MAX, site != other);
        }
        if (earliest)
            return peers;
    }
}

// The operand of shfl that gives a segment's width, and its edge in the direction of travel.
static int segment(uint32_t width, uint32_t edge) {
    return (int)((LANES - width) << 8 | edge);
}

// The hardware reads only five bits of a distance, but a longer one has to fall outside the warp.
static uint32_t distance(uint32_t delta) {
    return delta < LANES ? delta : 0;
}

uint32_t __rh_shuffle(uint64_t mask, uint32_t value, uint32_t lane, uint32_t width) {
    return __nvvm_shfl_sync_idx_i32(members(mask), value, lane, segment(width, LANES - 1));
}

uint32_t __rh_shuffle_up(uint64_t mask, uint32_t value, uint32_t delta, uint32_t width) {
    return __nvvm_shfl_sync_up_i32(members(mask), value, distance(delta), segment(width, 0));
}

uint32_t __rh_shuffle_down(uint64_t mask, uint32_t value, uint32_t delta, uint32_t width) {
    return __nvvm_shfl_sync_down_i32(members(mask), value, distance(delta),
                                     segment(width, LANES - 1));
}

uint32_t __rh_shuffle_xor(uint64_t mask, uint32_t value, uint32_t bits, uint32_t width) {
    return __nvvm_shfl_sync_bfly_i32(members(mask), value, distance(bits),
                                     segment(width, LANES - 1));
}

uint64_t __rh_ballot(uint64_t mask, int predicate) {
    return __nvvm_vote_ballot_sync(members(mask), predicate);
}

uint64_t __rh_match(uint64_t mask, uint64_t value) {
    return __nvvm_match_any_sync_i64(members(mask), value);
}

void __rh_warp_sync(uint64_t mask) {
    __nvvm_bar_warp_sync(members(mask));
}

void __rh_barrier(void) {
    __syncthreads();
}
uint32_t __rh_barrier_count(int predicate) {
    return __nvvm_bar0_popc(predicate);
}

// hipcc supplies this.
const rh_grid_param *__rh_grid_param(void) __attribute__((const));

int __rh_is_cooperative(void) {
    return __rh_grid_param()->cooperative != 0;
}

DEFINE_MULTI_GRID_QUERIES(__rh_grid_param()->grids)

// What the driver sets aside for a cooperative launch. A later, ordinary one still has its address.
typedef struct {
    uint32_t size;
    uint32_t arrivals;
} grid_workspace;

static grid_workspace *workspace(void) {
    uint64_t address;
    __asm__("{ .reg .b32 high, low; mov.b32 high, %%envreg1; mov.b32 low, %%envreg2; "
            "mov.b64 %0, {low, high}; }"
            : "=l"(address));
    return (grid_workspace *)address;
}

static bool is_first_thread(void) {
    uint32_t index[3];
    __rh_read_thread_index(index);
    return (index[0] | index[1] | index[2]) == 0;
}

static bool is_first_block(void) {
    uint32_t index[3];
    __rh_read_block_index(index);
    return (index[0] | index[1] | index[2]) == 0;
}

#define ROUND_BIT (UINT32_C(1) << 31)

// The blocks' shares add up to the top bit, so the last arrival flips it and clears the others.
static void meet_other_blocks(uint32_t *arrivals) {
    uint32_t size[3];
    __rh_read_grid_size(size);
    const uint32_t share = is_first_block() ? ROUND_BIT - (size[0] * size[1] * size[2] - 1) : 1;
    __nvvm_membar_gl();
    const uint32_t before = __atomic_fetch_add(arrivals, share, __ATOMIC_RELAXED);
    while (((*(volatile uint32_t *)arrivals ^ before) & ROUND_BIT) == 0)
        continue;
    __nvvm_membar_gl();
}

void __rh_grid_sync(void) {
    if (!__rh_is_cooperative())
        __rh_trap();
    __syncthreads();
    if (is_first_thread())
        meet_other_blocks(&workspace()->arrivals);
    __syncthreads();
}

static void meet_other_grids(const rh_multi_grid *grids) {
    volatile uint64_t *own = &grids->barriers[grids->grid_rank];
    const uint64_t barrier = *own + 1;
    __nvvm_membar_sys();
    *own = barrier;
    while (!rh_multi_grid_reached(grids, barrier))
        continue;
    __nvvm_membar_sys();
}

void __rh_multi_grid_sync(void) {
    const rh_multi_grid grids = __rh_grid_param()->grids;
    if (grids.grid_count == 0)
        __rh_trap();
    __rh_grid_sync();
    if (is_first_block() && is_first_thread())
        meet_other_grids(&grids);
    __rh_grid_sync();
}

void __rh_fence_block(void) {
    __nvvm_membar_cta();
}
void __rh_fence_device(void) {
    __nvvm_membar_gl();
}
void __rh_fence_system(void) {
    __nvvm_membar_sys();
}

uint32_t __rh_atomic_inc(uint32_t *address, uint32_t limit) {
    return __nvvm_atom_inc_gen_ui(address, limit);
}

uint32_t __rh_atomic_dec(uint32_t *address, uint32_t limit) {
    return __nvvm_atom_dec_gen_ui(address, limit);
}

#define DEFINE_EXTREMUM(name, Real)                                                         \
    Real __rh_atomic_##name(Real address[], Real value) {                                   \
        Real seen;                                                                          \
        __atomic_load(address, &seen, __ATOMIC_RELAXED);                                    \
        for (;;) {                                                                          \
            Real wanted = __builtin_##name(seen, value);                                    \
            if (wanted == seen || value != value ||                                         \
                __atomic_compare_exchange(address, &seen, &wanted, false, __ATOMIC_RELAXED, \
                                          __ATOMIC_RELAXED))                                \
                return seen;                                                                \
        }                                                                                   \
    }

DEFINE_EXTREMUM(fmax, double)
DEFINE_EXTREMUM(fmaxf, float)
DEFINE_EXTREMUM(fmin, double)
DEFINE_EXTREMUM(fminf, float)

uint64_t __rh_clock(void) {
    return __nvvm_read_ptx_sreg_clock64();
}
uint64_t __rh_wall_clock(void) {
    return __nvvm_read_ptx_sreg_globaltimer();
}
void __rh_sleep(uint32_t nanoseconds) {
    __nvvm_nanosleep(nanoseconds);
}

uint32_t __rh_dynamic_shared_bytes(void) {
    uint32_t size;
    __asm__("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
    return size;
}

int __rh_is_shared(const void *pointer) {
    return __nvvm_isspacep_shared(pointer);
}
uint32_t __rh_multiprocessor(void) {
    return __nvvm_read_ptx_sreg_smid();
}

// What hipcc makes of a long copy or fill. The words may hold any type.
#define EACH_WORD(assignment) \
    size_t i = 0;             \
    do                        \
        (assignment);         \
    while (++i < count)
#define DEFINE_WORDS(bytes, Part)                                                          \
    typedef Part word_##bytes __attribute__((vector_size(bytes), may_alias));              \
    __attribute__((always_inline)) void __rh_copy_##bytes(                                 \
        word_##bytes *to, const word_##bytes *from, size_t count) {                        \
        EACH_WORD(to[i] = from[i]);                                                        \
    }                                                                                      \
    __attribute__((always_inline)) void __rh_fill_##bytes(word_##bytes *to, uint32_t byte, \
                                                          size_t count) {                  \
        EACH_WORD(to[i] = (word_##bytes){0} + (Part)(byte * UINT32_C(0x01010101)));        \
    }
DEFINE_WORDS(2, uint16_t)
DEFINE_WORDS(4, uint32_t)
DEFINE_WORDS(8, uint32_t)
DEFINE_WORDS(16, uint32_t)

void *__rh_malloc(size_t size) {
    return malloc(size);
}
void __rh_free(void *pointer) {
    free(pointer);
}

void __rh_assert_fail(const char *text, const char *file, uint32_t line, const char *function) {
    __assertfail(text, file, line, function, sizeof(char));
}

void __rh_trap(void) {
    __builtin_trap();
}
