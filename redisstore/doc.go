// Package redisstore does footfall's jobs on Redis 7 or later, on Valkey, on a
// cluster of either, or on redistest. An app that has outgrown one machine
// changes one line for each job:
//
//	db, err := redisstore.New(client, redisstore.Config{})
//
//	streak.Config{Store: db.Streaks()}
//	streak.AttendanceConfig{Store: db.Attendance()}
//	streak.RosterConfig{Store: db.Roster()}
//	uv.Config{Store: db.Visitors()}
//	fleet.Config{Store: db.Fleet("couriers")}
//	db.Index("shops").Search(ctx, query)
//	db.Stream("orders").Add(ctx, fields...)
//
// The data are plain bitmaps, HyperLogLogs, GEO keys, streams and a hash, which
// any language can read. [Config] names the keys, and can keep an app's own.
// [Copy] moves every job to or from a footfall.DB, and the Push, Pull and Import
// methods move single values. docs/scaling.md has the costs and the ACL.
//
// # Faults
//
// A failure is an error, never an empty answer. A check-in is sent in a
// MULTI/EXEC with its expiry, and go-redis does not send a transaction again
// once the server may have run it. So a first check-in is never reported as a
// repeat. A write that returns an error may still have happened. It is safe to
// repeat, but the repeat then reports that it was not the first.
//
// Redis replicates asynchronously, so a failover can lose the last writes that
// a master acknowledged. Reads go to masters, even if the client has ReadOnly set.
//
// A context is checked before each round trip. During one, only the client's
// timeouts apply, and the context's deadline if ContextTimeoutEnabled is set.
//
// # Expiry
//
// A key's time to live is sent as the time left by the caller's clock, so the
// server's clock need not agree. As in memory, a write never brings an expiry
// forward, and a key that has none keeps none. MULTI/EXEC cannot roll back, so a
// write that gets [ErrWrongType] may still extend or remove that key's expiry.
// [Config.KeepTTL] leaves the expiry of existing keys alone.
//
// # Limits
//
// A range that spans more than 100,000 keys gets civil.ErrRange. That counts
// months for a calendar, days for attendance, and pages × days for visitors.
// Reads of many keys, or of a large one, go in batches and are not atomic.
package redisstore
