// Package footfall gives an app Redis's GEO, bitmap, HyperLogLog and Stream
// semantics with no server, and the jobs that people use them for: shops nearby,
// check-in streaks, daily actives, unique visitors, couriers and device events.
//
// # Three homes
//
// An app picks where its data live in one line, and the rest of its code stays the
// same:
//
//	db := footfall.New(footfall.Config{})                 // memory
//	db, err := footfall.Open("data", footfall.Config{})   // a directory
//	db, err := redisstore.New(client, redisstore.Config{}) // Redis, Valkey or a cluster
//
// A directory is for one process that must lose nothing. Its data are all in
// memory too, so reads never touch the disk. A write returns once it is on the
// disk, and one that fails changes nothing. [DB.Backup], [Restore], [DB.Compact]
// and [DB.Stats] are for running it.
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
//	db.Index("shops")                                                     // places nearby
//	db.Stream("orders")                                                   // events that workers share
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
