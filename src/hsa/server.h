// A thread that serves work in the order of its arrival. It starts when the server is opened, so
// that handing work over cannot fail.
#pragma once

#include "base/bell.h"
#include "base/list.h"
#include "base/status.h"

typedef struct rh_server rh_server;

// Takes all the work that has gathered.
typedef void rh_serve_fn(rh_server *server, rh_link *batch);

// Starts at zero. The servers' lock guards all but the bell.
struct rh_server {
    rh_serve_fn *serve;
    rh_link waiting;
    rh_link link;
    atomic_bool open;
    atomic_bool has_work;
    rh_bell bell;
};

// Costs one load when the server is open already. A server is never closed.
rh_status rh_server_open(rh_server *server, const char *name, rh_serve_fn *serve);
void rh_server_post(rh_server *server, rh_link *work);
