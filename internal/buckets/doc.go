// Package buckets is what the jobs that keep data by date share. A bucket is the
// data of one name for one hour, day or month, which on Redis is one key.
//
// A [Policy] says when a bucket expires, and a [Month] numbers the months. In an
// engine, a [Table] holds the buckets of attendance and of visitors.
//
//	table.go, list.go   each name's buckets, in order
//	shards.go           a table for each share of the names, with its own lock
//	expiry.go           finding and freeing those that have expired
//	loan.go             reading them with no lock held
//	pieces.go           saving and loading them; released.go reads older files
package buckets
