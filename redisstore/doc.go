// Package redisstore keeps a footfall.DB on Redis 7 or later, on Valkey, on a cluster of
// either, or on redistest. An app that has outgrown one machine changes one line:
//
//	db, err := redisstore.New(client, redisstore.Config{}) // in place of footfall.Open
//
// The data are plain bitmaps, HyperLogLogs, GEO keys, streams and hashes, which any language
// can read. [Config] names the keys, and can keep an app's own. [Copy] moves data between any
// two DBs. docs/scaling.md has the keys, the costs and the ACL.
//
// # Faults
//
// A failure is an error, never an empty or partial answer. A write is not sent again once the
// server may have run it, so a first check-in is never reported as a repeat. A write that
// returns an error may still have happened.
//
// Every command goes to a master. Redis replicates asynchronously, so a failover can lose the
// last writes that a master acknowledged.
//
// A context is checked before each round trip. During one, only the client's timeouts apply,
// and the context's deadline if ContextTimeoutEnabled is set.
//
// # Expiry
//
// A key's time to live is sent as the time left by the caller's clock, so the server's clock
// need not agree. As in memory, a job's write never brings an expiry forward, and a key that has
// none keeps none. MULTI/EXEC cannot roll back, so a write that gets [ErrWrongType] may still
// extend or remove that key's expiry. [Config.KeepTTL] leaves the expiry of existing keys alone.
//
// # Limits
//
// A range that spans more than 100,000 keys gets civil.ErrRange. That counts months for a
// calendar, days for attendance, and pages × days or hours for visitors. Reads of many keys, or
// of a large one, go in batches and are not atomic.
package redisstore
