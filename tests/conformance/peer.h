// A second process for a test, and the line between the two.
#pragma once

#include "support/test.h"

// The peer runs `body` with a runtime of its own, so the test has made no call yet.
void test_peer_start(void (*body)(void));
// Complains unless the peer ends well.
void test_peer_finish(void);
// Leaves it a zombie, which still has its process number.
void test_peer_kill(void);

// Either side may use these. A message's descriptor is -1 when it has none.
void test_send(const void *bytes, size_t size, int descriptor);
int test_receive(void *bytes, size_t size);
#define SEND(object) test_send(&(object), sizeof(object), -1)
#define RECEIVE(object) test_receive(&(object), sizeof(object))

// Returns once the other side has called it too.
void test_meet(void);
