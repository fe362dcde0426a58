// Package released tests that what users saved with a release still means what
// it meant then. Each NAME.golden in testdata was written by released code, and
// is never written again.
//
// For the files of version 1, NAME.want.golden is what that code read back through
// the public API. The journals are seeded histories that between them hold every
// opcode. Their records replay calls, so a change to a claim or lag rule could
// otherwise change an old file's meaning unseen.
//
// The directories, backups and journal of version 2 hold every opcode too, from
// the history in testdata/recorder.txt. Their tests use only the calls that the
// docs show, so they need no change when the engine does.
package released
