// The raw format, which docs/recordings.md describes and package internal/base/raw reads.
// Recordings are users' data: a change that an older reader would misread needs a new version.
#pragma once

#define FORMAT_VERSION "1"
#define FACTS_HEADER "prvlens facts " FORMAT_VERSION "\n"
#define STREAM_HEADER "prvlens stream " FORMAT_VERSION "\n"

// A record is its kind, then the numbers that are listed here, as varints, then perhaps a text.
// "step" is the nanoseconds since the stream's previous step. A handle is given by its
// difference from the previous handle of its sort.
enum kind {
    KIND_END = 0, // The file is filled with zeros ahead of the records.

    // Modules and nodes are numbered from 1, in the order of their records.
    KIND_MODULE = 1, // size, time of last change; path
    KIND_FRAME = 2,  // parent node, module, address in it
    KIND_SITE = 3,   // parent node, class; name

    KIND_ENTER = 4,          // step, site
    KIND_LEAVE = 5,          // step
    KIND_FUNCTION_ENTER = 6, // step, frame
    KIND_FUNCTION_LEAVE = 7, // step, frame
    KIND_SAMPLE = 8,         // step, innermost node
    KIND_ALIVE = 9,          // step
    KIND_COUNTERS = 10,      // step, two increments
    KIND_USAGE = 11,         // step, resident bytes, bytes read, bytes written
    KIND_THREAD_END = 12,    // step
    KIND_STOPPED = 13,       // errno

    KIND_SUMMING = 14, // step
    KIND_TOTAL = 15,   // node, count, nanoseconds
    KIND_WINDOW = 16,  // step; it ends the time of the totals before it

    // These tell more of the MPI call that is open.
    KIND_SEND = 17,         // communicator, peer, tag, bytes
    KIND_RECEIVE = 18,      // communicator, peer, tag
    KIND_RECEIVED = 19,     // peer, tag
    KIND_COLLECTIVE = 20,   // communicator, 1 on the root, bytes sent + 1, bytes received + 1
    KIND_REQUEST = 21,      // request, which stands for what the call has posted
    KIND_PERSISTENT = 22,   // request, which posts that at each start
    KIND_START = 23,        // request
    KIND_TAKE = 24,         // request, of a matched probe
    KIND_COMPLETED = 25,    // request, peer, tag
    KIND_CANCELLED = 26,    // request
    KIND_FREED = 27,        // request
    KIND_MISSES = 28,       // number of tests that failed
    KIND_FAILED = 29,       // The call returned an error.
    KIND_MEMBERS = 30,      // side, first world rank + 1, stride, count
    KIND_COMMUNICATOR = 31, // communicator, parent communicator, origin
    KIND_PROBE = 32,        // communicator, peer, tag
    KIND_REPLACED = 33,     // a persistent request, and the request that it is from now on
};

// A class says what sort of thing a site stands for.
enum site_class {
    CLASS_MPI = 1,
    CLASS_FILE = 2,
    CLASS_THREAD_WAIT = 3,
    CLASS_REGION = 4, // on the thread that forks
    CLASS_SHARE = 5,  // of a region, on each thread
    CLASS_BARRIER = 6,
    CLASS_TASK = 7,
    CLASS_TASK_CREATION = 8,
    CLASS_TASK_WAIT = 9,
    CLASS_LOCK = 10,
    CLASS_UNLOCK = 11,
    CLASS_SLEEP = 12, // It is not entered, but is the end of a sample's stack.
};

// An origin says how a communicator's members follow. Those that are listed come just before it.
enum origin {
    ORIGIN_LISTED = 0,    // from a parent, with the members listed
    ORIGIN_ORPHAN = 1,    // the members listed, and no parent that they all have
    ORIGIN_DUPLICATE = 2, // the members of its parent
    ORIGIN_ALIAS = 3,     // a window or a file, whose collectives count as the parent's
};

// A peer is one of these, or a rank plus PEER_FIRST_RANK. A tag is 0 for any, or else the tag plus 1.
enum peer { PEER_NONE = 0, PEER_ANY = 1, PEER_FIRST_RANK = 2 };
