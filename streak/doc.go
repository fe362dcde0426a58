// Package streak keeps check-ins: each user's calendar and streaks in a
// [Tracker], and who came on each day in an [Attendance].
//
// Both lay their data out as apps do with Redis's SETBIT: a bitmap for each
// user and month, and a bitmap for each scope and day. They keep it in memory,
// unless their Store comes from a footfall.DB in a directory or on Redis.
//
// A Tracker also has rest days, freezes, weekly goals and rankings, and an
// Attendance has cohorts and rolling counts. A [Roster] numbers users whose IDs are
// not small integers. docs/streaks.md has a recipe for each.
//
// Calls take dates, not instants, so each user can have a zone and a start of
// day of their own: see [civil.Clock]. Ranges include both ends.
//
// # Expiry
//
// With KeepDays set, a bucket is kept for that many whole days after its last
// day. A Tracker's bucket is a month, and an Attendance's is a day. A write or a
// range that reaches an expired bucket gets [ErrExpired].
//
// Each bucket's expiry is fixed when it is written. So give the same KeepDays to
// everything that shares a name; and if you raise it, the older buckets still
// go on their old schedule, and then read as empty.
package streak
