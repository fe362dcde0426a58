// Package engine keeps values in memory, and their changes in a journal. It has
// the keyspace and expiry, and knows no kind of value by name.
//
// Every write is a list of operations, and goes one way:
//
//	lock ─ Prepare each ─ append their records ─ unlock ─ wait for the disk ─ lock ─ Apply each
//
// Prepare decides what an operation will do, or refuses the whole write. Apply does
// it, and is also what replays a record. Values change only once a write is safe, so
// a failed write has nothing to undo, and no read sees what a crash could lose.
//
// Writers wait for the disk with no lock held, and so share its syncs. Each
// therefore prepares against the writes that are still pending, which a [Tx] shows.
//
//	kind.go, op.go, tx.go     what a kind of value supplies, and what it is given
//	stripe.go, slot.go        the keyspace and its locks
//	lock.go                   a lock that many cores can share
//	packed.go                 small values, kept as bytes
//	write.go, commit.go       the path above; alone.go is its short cut in memory
//	pool.go                   operations to reuse
//	read.go                   reads
//	expiry.go, background.go  freeing what has expired, and checkpoints
//	save.go, load.go          files; salvage.go reads a damaged one
//	follow.go                 a read-only copy that stays current
//	single.go                 an engine for one value
package engine
