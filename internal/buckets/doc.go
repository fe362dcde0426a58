// Package buckets is what the stores of streak and uv share. A bucket is the
// data of one name for one day or month, which on Redis is one key.
//
// A [Policy] says when a bucket expires, and a [Month] numbers the months. In
// memory, a [Table] holds each name's buckets, and locks, sweeps and saves them.
package buckets
