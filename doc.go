// Package footfall gives an app Redis's GEO, bitmap, HyperLogLog and Stream
// semantics with no server, and the jobs that people use them for: shops nearby,
// check-in streaks, daily actives, unique visitors, couriers and device events.
//
// # Three homes
//
// An app picks where its data live in one line. Each gives a [*DB], so the rest of its
// code stays the same:
//
//	db := footfall.New(footfall.Config{})                  // memory
//	db, err := footfall.Open("data", footfall.Config{})    // a directory
//	db, err := redisstore.New(client, redisstore.Config{}) // Redis, Valkey or a cluster
//
// A directory is for one writer that must lose nothing. Its data are all in
// memory too, so reads never touch the disk. A write returns once it is on the
// disk, and one that fails changes nothing. [DB.Backup], [Restore], [Follow],
// [Salvage] and [DB.Stats] are for running it.
//
// # Jobs
//
// A [DB] holds the data, and a job's own package gives them meaning:
//
//	streak.NewTracker(streak.Config{Store: db.Streaks()})                 // check-ins and streaks
//	streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance()}) // daily actives and cohorts
//	streak.NewRoster(streak.RosterConfig{Store: db.Roster()})             // small numbers for user IDs
//	uv.NewCounter(uv.Config{Store: db.Visitors()})                        // unique visitors
//	fleet.New(fleet.Config{Store: db.Fleet("couriers")})                  // moving members and geofences
//
// # Values by name
//
// These are Redis's keys. [DB.Delete] and [DB.Expire] take any of their names, and
// [DB.Sub] gives a tenant names and jobs of its own.
//
//	db.Index("shops")    // places nearby
//	db.Stream("orders")  // events that workers share
//	db.Bitmap("online")  // SETBIT, BITCOUNT and BITFIELD
//	db.Sketch("queries") // a HyperLogLog
//	db.Counter("likes")  // INCRBY
//
// # One write for a request
//
// A [Batch] holds writes to any jobs and names. [DB.Write] makes all of them or none,
// with one sync:
//
//	var b footfall.Batch
//	b.CheckIn(tracker, user, today)
//	b.Append(db.Stream("checkins"), "user", user)
//	err := db.Write(ctx, &b)
//
// # Single values
//
// Packages geo, bitmap, hll and stream need no DB. Each of their values is one
// Redis key, and has all of that type's commands. Package geo/zone reads zones from
// GeoJSON, geo/china converts the coordinates of Chinese maps, and civil says which
// day a moment belongs to.
//
// # Tests
//
// Code that uses a DB needs only [New]. Code that talks to Redis can run on package
// redistest, which is a Redis in the test's own process.
//
// Everything is safe for concurrent use, unless its comment says otherwise. Bad input
// is an error that [errors.Is] matches, and changes nothing. Every later release reads
// what this one saves.
package footfall
