// The builtins of AMD's compiler and device library. The wanted values follow AMD's manuals.
#include "kernels/device.h"

#include <array>

// As programs do, since ROCm's headers lack it.
extern "C" __device__ float __ockl_wfred_add_f32(float);

RH_TEST(amd_lane_builtins_agree_with_the_lane) {
    const auto got = each_thread<int>(1, 64, [] __device__(int i) {
        const unsigned below = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
        return 100 * __builtin_amdgcn_readfirstlane(i) + below + __popcll(__lanemask_gt());
    });
    EXPECT_EACH(got, 100 * (i & 32) + 31);
}

// What lanes 0, 1, 6, 15, 16 and 31 get when each lane offers 100 more than its number.
struct movement {
    unsigned control;
    std::array<int, 6> wanted;
};

template <typename Move> static void expect_movement(const movement &move, Move body) {
    test_context("control 0x%X", move.control);
    const auto got =
        each_thread<int>(1, 64, [=] __device__(int i) { return body(100 + i % 32, move.control); });
    EXPECT_EACH((std::vector<int>{got[0], got[1], got[6], got[15], got[48], got[63]}),
                move.wanted[i]);
}

RH_TEST(each_dpp_control_reads_its_lane) {
    const movement moves[] = {
        {0x01B, {103, 102, 105, 112, 119, 128}}, {0x102, {102, 103, 108, -1, 118, -1}},
        {0x112, {-1, -1, 104, 113, -1, 129}},    {0x122, {114, 115, 104, 113, 130, 129}},
        {0x130, {101, 102, 107, 116, 117, -1}},  {0x134, {101, 102, 107, 116, 117, 100}},
        {0x138, {-1, 100, 105, 114, 115, 130}},  {0x13C, {131, 100, 105, 114, 115, 130}},
        {0x140, {115, 114, 109, 100, 131, 116}}, {0x141, {107, 106, 101, 108, 123, 124}},
        {0x142, {-1, -1, -1, -1, 115, 115}},     {0x143, {-1, -1, -1, -1, -1, -1}},
        {0x153, {103, 103, 103, 103, 119, 119}}, {0x165, {105, 104, 103, 110, 121, 126}}};
    for (const movement &move : moves)
        expect_movement(move, [] __device__(int value, unsigned control) {
            return __builtin_amdgcn_update_dpp(-1, value, control, 0xF, 0xF, false);
        });
}

RH_TEST(a_dpp_move_obeys_its_masks_and_inactive_lanes) {
    const auto got = each_thread<float>(1, 32, [] __device__(int i) {
        return i == 18 ? -2 : __builtin_amdgcn_update_dpp(-1, i + 0.5F, 0x111, 0x2, 0x7, true);
    });
    EXPECT_EACH(got, i == 18 ? -2 : i < 16 || i >= 28 ? -1 : i == 16 || i == 19 ? 0 : i - 0.5);
}

RH_TEST(each_swizzle_mode_reads_its_lane) {
    const movement moves[] = {
        {0x401F, {116, 117, 122, 131, 100, 115}}, {0x0058, {102, 102, 102, 110, 118, 126}},
        {0x801B, {103, 102, 105, 112, 119, 128}}, {0xC020, {101, 102, 107, 116, 117, 100}},
        {0xC430, {115, 100, 105, 114, 131, 130}}, {0xE000, {100, 116, 112, 130, 101, 131}}};
    for (const movement &move : moves)
        expect_movement(move, [] __device__(int value, unsigned pattern) {
            return __builtin_amdgcn_ds_swizzle(value, static_cast<int>(pattern));
        });
}

RH_TEST(permutes_pull_and_push_and_give_zero_for_no_one) {
    const auto got = each_thread<int>(1, 30, [] __device__(int i) {
        return 100 * __builtin_amdgcn_ds_bpermute(4 * (i + 33), i) +
               __builtin_amdgcn_ds_permute(4 * (i / 2 + 32), i);
    });
    EXPECT_EACH(got, (i < 29 ? 100 * (i + 1) : 0) + (i < 15 ? 2 * i + 1 : 0));
    const auto rows = each_thread<int>(1, 32, [] __device__(int i) {
        return 100 * __builtin_amdgcn_permlane16(0, i, 0x89ABCDEF, 0x01234567, false, false) +
               __builtin_amdgcn_permlanex16(0, i, 0x76543210, 0xFEDCBA98, false, false);
    });
    EXPECT_EACH(rows, 100 * (i ^ 15) + (i ^ 16));
}

RH_TEST(comparisons_and_reductions_see_the_active_lanes) {
    const auto got = each_thread<int>(1, 32, [] __device__(int i) {
        if (i % 2 == 0)
            return true;
        const bool facts[] = {__builtin_amdgcn_read_exec() == 0xAAAAAAAA,
                              __builtin_amdgcn_uicmp(i, 3, 33) == 0xAAAAAAA2,
                              __builtin_amdgcn_uicmp(i - 4, 1, 37) == 0x20,
                              __builtin_amdgcn_sicmp(i - 4, 1, 40) == 0x0A,
                              __ockl_activelane_u32() == i / 2U,
                              __ockl_wfred_add_f32(i) == 256,
                              __ockl_wfred_min_i32(-i) == -31};
        bool all = true;
        for (const bool fact : facts)
            all &= fact;
        return all;
    });
    EXPECT_EACH(got, 1);
}

RH_TEST(amd_places_and_atomics_agree_with_hips) {
    const device_array<double> cells(2);
    double *const cell = cells.get();
    const auto got = each_thread<int>(dim3(1, 3), dim3(1, 5), [=] __device__(int) {
        __builtin_amdgcn_global_atomic_fadd_f64(cell, __builtin_amdgcn_workitem_id_y());
        __builtin_amdgcn_flat_atomic_fmax_f64(cell + 1, __builtin_amdgcn_workgroup_id_y());
        return 100 * __builtin_amdgcn_grid_size_y() + __ockl_get_global_id(1);
    });
    EXPECT_EACH(got, 1500 + i);
    EXPECT_EACH(cells.read(), i == 0 ? 30 : 2);
}

RH_TEST(amd_arithmetic_follows_its_instructions) {
    expect_on_device([] __device__(facts & known) {
        const unsigned high = known.hide(0x87654321), low = known.hide(0x0FED7BA9);
        FACT(__builtin_amdgcn_perm(high, low, 0x00070C0D) == 0xA98700FF);
        FACT(__builtin_amdgcn_perm(high, low, 0x0B0A0908) == 0xFF000000);
        FACT(__builtin_amdgcn_alignbyte(high, low, 5) == 0x210FED7B);
        FACT(__builtin_amdgcn_ubfe(low, 4, 8) == 0xBA &&
             __builtin_amdgcn_sbfe(low, 4, 8) == ~0x45U);
        FACT(__builtin_amdgcn_sbfe(high, 28, 8) == ~7U && __builtin_amdgcn_sbfe(high, 3, 0) == 0);
        const int bytes = known.hide(0x000002FF);
        FACT(__builtin_amdgcn_sdot4(bytes, bytes, 10, false) == 15);
        FACT(__builtin_amdgcn_udot4(bytes, bytes, ~0U, true) == ~0U);
        FACT(__builtin_amdgcn_sudot4(true, bytes, false, bytes, 0, false) == 4 - 255);
        FACT(__builtin_amdgcn_sdot8(bytes, bytes, 0, false) == 6);
        FACT(__builtin_amdgcn_fmed3f(known.hide(9.0F), -1, 2) == 2);
        FACT(fabsf(__builtin_amdgcn_sinf(known.hide(100.25F)) - 1) < 1e-5F);
        FACT(__ocml_exp2_f64(known.hide(3.0)) == 8 &&
             __ocml_native_log2_f32(known.hide(1.0F)) == 0);
        FACT(__builtin_lrintf(known.hide(2.5F)) == 2 && __builtin_llround(known.hide(-2.5)) == -3);
        FACT(__lastbit_u32_u64(low * 8UL) == 3 && __lastbit_u32_u64(known.zero) == ~0U);
    });
}
