// The library's entry points, which work even where its Go runtime does not.
//
// A forked child has none of the runtime's threads, so there each call is relayed to an engine in
// another process, as the calls to a user's program are. Doing that in C keeps a call whole: no
// Python signal handler can run between its request and its reply.

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "_cgo_export.h"

// What a call returns if the engine in another process cannot be reached.
#define NO_ENGINE ((void *)1)

void retick_free(void *reply) { free(reply); }

#ifdef _WIN32

void *retick_call(void *header, void *in, void *out) { return retickCall(header, in, out); }

#else

#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// As binding.ParseHeader reads it.
struct header {
	int64_t handle, in_size, out_size;
	char name[24];
};

static int forked;
static int relay = -1;
static pthread_mutex_t relay_lock = PTHREAD_MUTEX_INITIALIZER;

static void hang_up(void) {
	if (relay >= 0) close(relay);
	relay = -1;
}

static void after_fork(void) {
	forked = 1;
	hang_up(); // That engine is the parent's.
	pthread_mutex_init(&relay_lock, NULL);
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, after_fork); }

// transfer sends or receives exactly size bytes, and reports success.
static int transfer(int socket, int sending, void *data, int64_t size) {
	for (char *at = data; size > 0;) {
		size_t chunk = size < (1 << 30) ? size : (1 << 30);
		ssize_t n = sending ? send(socket, at, chunk, MSG_NOSIGNAL) : recv(socket, at, chunk, 0);
		if (n < 0 && errno == EINTR) continue;
		if (n <= 0) return 0;
		at += n;
		size -= n;
	}
	return 1;
}

// retick_exchange makes one call on the engine at the other end of a socket.
void *retick_exchange(int socket, void *header, void *in, void *out) {
	struct header h;
	memcpy(&h, header, sizeof h);
	int64_t size;
	if (!transfer(socket, 1, &h, sizeof h) || !transfer(socket, 1, in, h.in_size) ||
	    !transfer(socket, 0, out, h.out_size) || !transfer(socket, 0, &size, sizeof size))
		return NO_ENGINE;
	if (size == 0) return NULL;
	int64_t *reply = malloc(sizeof size + size);
	if (reply == NULL || !transfer(socket, 0, reply + 1, size)) {
		free(reply);
		return NO_ENGINE;
	}
	*reply = size;
	return reply;
}

// retick_relay_to takes over a socket whose other end is given to retickServe.
void retick_relay_to(int socket) { relay = socket; }

void *retick_call(void *header, void *in, void *out) {
	if (!forked) return retickCall(header, in, out);
	pthread_mutex_lock(&relay_lock);
	void *reply = retick_exchange(relay, header, in, out);
	if (reply == NO_ENGINE) hang_up();
	pthread_mutex_unlock(&relay_lock);
	return reply;
}

#endif
