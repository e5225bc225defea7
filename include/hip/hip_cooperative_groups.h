// Cooperative groups: sets of threads, from the lanes of a tile to a whole grid, that act as one.
#pragma once

#include <hip/hip_runtime.h>

#if defined(__HIP__)
namespace cooperative_groups {

class thread_group {
  public:
    __RH_DEVICE unsigned size() const { return size_; }
    __RH_DEVICE unsigned num_threads() const { return size_; }
    __RH_DEVICE unsigned thread_rank() const { return rank_; }
    __RH_DEVICE bool is_valid() const {
        if (extent_ == extent::grids)
            return __rh_multi_grid_count() != 0;
        return extent_ != extent::grid || __rh_is_cooperative();
    }
    __RH_DEVICE void sync() const {
        if (extent_ == extent::lanes)
            __rh_warp_sync(lanes_);
        else if (extent_ == extent::block)
            __rh_barrier();
        else if (extent_ == extent::grid)
            __rh_grid_sync();
        else
            __rh_multi_grid_sync();
    }

  protected:
    enum class extent { lanes, block, grid, grids };

    __RH_DEVICE thread_group(extent kind, unsigned size, unsigned rank, __rh::lane_mask lanes = 0)
        : lanes_(lanes), size_(size), rank_(rank), extent_(kind) {}

    __rh::lane_mask lanes_; // The members, for a group within one warp.
    unsigned size_;
    unsigned rank_;
    extent extent_;

    friend class coalesced_group;
};

class thread_block : public thread_group {
  public:
    __RH_DEVICE thread_block() : thread_group(extent::block, size(), thread_rank()) {}

    static __RH_DEVICE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static __RH_DEVICE unsigned num_threads() { return size(); }
    static __RH_DEVICE unsigned thread_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    static __RH_DEVICE dim3 group_index() { return blockIdx; }
    static __RH_DEVICE dim3 thread_index() { return threadIdx; }
    static __RH_DEVICE dim3 group_dim() { return blockDim; }
    static __RH_DEVICE dim3 dim_threads() { return blockDim; }
    static __RH_DEVICE void sync() { __rh_barrier(); }
};

// It can meet only in a kernel that was launched cooperatively.
class grid_group : public thread_group {
  public:
    __RH_DEVICE grid_group()
        : thread_group(extent::grid, num_blocks() * thread_block::size(),
                       block_rank() * thread_block::size() + thread_block::thread_rank()) {}

    static __RH_DEVICE unsigned num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
    static __RH_DEVICE unsigned block_rank() {
        return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static __RH_DEVICE dim3 block_index() { return blockIdx; }
    static __RH_DEVICE dim3 group_dim() { return gridDim; }
    static __RH_DEVICE dim3 dim_blocks() { return gridDim; }
    static __RH_DEVICE void sync() { __rh_grid_sync(); }
};

// The grids of one hipLaunchCooperativeKernelMultiDevice, ranked as that call lists them.
class multi_grid_group : public thread_group {
  public:
    __RH_DEVICE multi_grid_group()
        : thread_group(extent::grids, __rh_multi_grid_threads(),
                       __rh_multi_grid_threads_before() + grid_group().thread_rank()) {}

    static __RH_DEVICE unsigned num_grids() { return __rh_multi_grid_count(); }
    static __RH_DEVICE unsigned grid_rank() { return __rh_multi_grid_rank(); }
    static __RH_DEVICE void sync() { __rh_multi_grid_sync(); }
};

// Any lanes of one warp. Ranks follow the order of the lanes, and masks count by rank.
class coalesced_group : public thread_group {
  public:
    __RH_DEVICE explicit coalesced_group(__rh::lane_mask lanes, unsigned parts = 1,
                                         unsigned part = 0)
        : thread_group(extent::lanes, __popcll(lanes), __popcll(lanes & __lanemask_lt()), lanes),
          parts_(parts), part_(part) {}

    // The tile of `parent` that holds this thread. The last tile may be short.
    static __RH_DEVICE coalesced_group tile_of(const thread_group &parent, unsigned size) {
        const unsigned first = parent.rank_ - parent.rank_ % size;
        const unsigned count = min(size, parent.size_ - first);
        __rh::lane_mask lanes = 0;
        if (parent.extent_ == extent::lanes) {
            lanes = parent.lanes_ & ~below_rank(parent.lanes_, first) &
                    below_rank(parent.lanes_, first + count);
        } else {
            assert(size <= warpSize && (size & (size - 1)) == 0 && "a tile must divide a warp");
            lanes = ~0ULL >> (64 - count) << (__lane_id() & ~(size - 1));
        }
        return coalesced_group(lanes, (parent.size_ + size - 1) / size, parent.rank_ / size);
    }

    __RH_DEVICE unsigned meta_group_size() const { return parts_; }
    __RH_DEVICE unsigned meta_group_rank() const { return part_; }
    __RH_DEVICE __rh::lane_mask lanes() const { return lanes_; }
    __RH_DEVICE void sync() const { __rh_warp_sync(lanes_); }

    template <typename T> __RH_DEVICE T shfl(T value, int rank) const {
        return from_rank(value, static_cast<unsigned>(rank) % size_);
    }
    template <typename T> __RH_DEVICE T shfl_up(T value, unsigned delta) const {
        return from_rank(value, delta <= rank_ ? rank_ - delta : rank_);
    }
    template <typename T> __RH_DEVICE T shfl_down(T value, unsigned delta) const {
        return from_rank(value, delta < size_ - rank_ ? rank_ + delta : rank_);
    }

    __RH_DEVICE int any(int vote) const { return __any_sync(lanes_, vote); }
    __RH_DEVICE int all(int vote) const { return __all_sync(lanes_, vote); }
    __RH_DEVICE unsigned long long ballot(int vote) const {
        return by_rank(__ballot_sync(lanes_, vote));
    }
    template <typename T> __RH_DEVICE unsigned long long match_any(T value) const {
        return by_rank(__match_any_sync(lanes_, value));
    }
    template <typename T> __RH_DEVICE unsigned long long match_all(T value, int &all_equal) const {
        return by_rank(__match_all_sync(lanes_, value, &all_equal));
    }

  protected:
    // A mask of everything below the member of this rank, found by halving.
    static __RH_DEVICE __rh::lane_mask below_rank(__rh::lane_mask lanes, unsigned rank) {
        unsigned lane = 0;
#pragma unroll
        for (unsigned step = warpSize / 2; step > 0; step /= 2)
            lane += __popcll(lanes & ((1ULL << (lane + step)) - 1)) <= rank ? step : 0;
        return rank >= __popcll(lanes) ? ~0ULL : (1ULL << lane) - 1;
    }

    template <typename T> __RH_DEVICE T from_rank(T value, unsigned rank) const {
        return __shfl_sync(lanes_, value, static_cast<int>(__popcll(below_rank(lanes_, rank))));
    }

    __RH_DEVICE unsigned long long by_rank(__rh::lane_mask chosen) const {
        const unsigned first = __builtin_ctzll(lanes_);
        if ((lanes_ >> first & ((lanes_ >> first) + 1)) == 0)
            return chosen >> first;
        unsigned long long ranks = 0;
        for (; chosen != 0; chosen &= chosen - 1)
            ranks |= 1ULL << __popcll(lanes_ & ((chosen & -chosen) - 1));
        return ranks;
    }

    unsigned parts_;
    unsigned part_;
};

// `_Size` neighbouring lanes, which start at a multiple of `_Size`.
template <unsigned _Size, typename Parent = void> class thread_block_tile : public coalesced_group {
    static_assert(_Size > 0 && _Size <= warpSize && (_Size & (_Size - 1)) == 0,
                  "a tile's size must be a power of two, and at most warpSize");

  public:
    __RH_DEVICE thread_block_tile(unsigned parent_size, unsigned parent_rank)
        : coalesced_group(~0ULL >> (64 - _Size) << (__lane_id() & ~(_Size - 1)),
                          (parent_size + _Size - 1) / _Size, parent_rank / _Size) {
        size_ = _Size;
        rank_ = thread_rank();
    }
    template <typename Other>
    __RH_DEVICE thread_block_tile(const thread_block_tile<_Size, Other> &tile)
        : coalesced_group(tile) {}

    static __RH_DEVICE constexpr unsigned size() { return _Size; }
    static __RH_DEVICE constexpr unsigned num_threads() { return _Size; }
    static __RH_DEVICE unsigned thread_rank() { return __lane_id() % _Size; }

    template <typename T> __RH_DEVICE T shfl(T value, int rank) const {
        return __shfl_sync(lanes_, value, rank, _Size);
    }
    template <typename T> __RH_DEVICE T shfl_up(T value, unsigned delta) const {
        return __shfl_up_sync(lanes_, value, delta, _Size);
    }
    template <typename T> __RH_DEVICE T shfl_down(T value, unsigned delta) const {
        return __shfl_down_sync(lanes_, value, delta, _Size);
    }
    template <typename T> __RH_DEVICE T shfl_xor(T value, unsigned bits) const {
        return __shfl_xor_sync(lanes_, value, static_cast<int>(bits), _Size);
    }
};

// clang-format off
__RH_DEVICE thread_block this_thread_block() { return {}; }
__RH_DEVICE grid_group this_grid() { return {}; }
__RH_DEVICE multi_grid_group this_multi_grid() { return {}; }
__RH_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__RH_DEVICE thread_block_tile<1> this_thread() { return {1, 0}; }

template <typename Group> __RH_DEVICE unsigned group_size(const Group &group) { return group.size(); }
template <typename Group> __RH_DEVICE unsigned thread_rank(const Group &group) { return group.thread_rank(); }
template <typename Group> __RH_DEVICE bool is_valid(const Group &group) { return group.is_valid(); }
template <typename Group> __RH_DEVICE void sync(const Group &group) { group.sync(); }
// clang-format on

template <unsigned _Size, typename Parent>
__RH_DEVICE thread_block_tile<_Size, Parent> tiled_partition(const Parent &parent) {
    return {parent.size(), parent.thread_rank()};
}

__RH_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    return coalesced_group::tile_of(parent, size);
}

__RH_DEVICE coalesced_group binary_partition(const coalesced_group &parent, bool side) {
    return coalesced_group(__match_any_sync(parent.lanes(), side), 2, side);
}

} // namespace cooperative_groups
#endif
