// A board: a memory file that other processes of the same user can open by its address.
//
// They reach it through /proc, so the kernel checks who they are, and its owner runs no server
// that could stall them. An address is good while its process keeps the board open.
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { RH_BOARD_SPAN, RH_BOARD_EVENT, RH_BOARD_SIGNAL, RH_BOARD_POOL } rh_board_kind;

typedef struct {
    int32_t process;
    int32_t descriptor;
    uint64_t serial; // Random, since the two above come round again.
} rh_board_address;

typedef struct {
    int descriptor;
    uint64_t serial;
    void *page; // The file's first page, which starts as zeros.
} rh_board;

// The file has `extra_bytes` after its first page. They take no memory until they are used.
rh_status rh_board_create(rh_board_kind kind, size_t extra_bytes, rh_board *out);
// `address` may hold any bytes.
rh_status rh_board_open(rh_board_kind kind, const rh_board_address *address, rh_board *out);
// For a descriptor that the program passed on, which stays the program's.
rh_status rh_board_open_descriptor(rh_board_kind kind, int descriptor, rh_board *out);
void rh_board_close(rh_board *board);

// The address of this process's own copy.
rh_board_address rh_board_address_of(const rh_board *board);
// False once that process has closed the board, or has died.
bool rh_board_is_held(rh_board_kind kind, const rh_board_address *address);
