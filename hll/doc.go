// Package hll counts distinct elements in about 12 KiB, with the answers of
// Redis's PF commands.
//
// A [Sketch] is one HyperLogLog key. It has Redis's hash, 16384 registers and
// estimator, so its counts equal PFCOUNT's and share their standard error of
// 0.81%. Its bytes are Redis's too: a sketch moves either way with GET and SET.
//
// [UnionCount] and [IntersectionCount] count across sketches and change none of
// them. To count visitors by day, and more exactly while they are few, see
// package [github.com/footfall/footfall/hll/uv].
package hll
