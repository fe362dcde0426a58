// Package kernel holds the loops that bitmaps and sketches spend their time in.
// Each has a portable form, which is always compiled, and vector forms that are
// picked at run time: AVX2 and AVX-512 on amd64, and NEON on arm64. The purego
// build tag leaves only the portable forms. [InParallel] spreads large loops over cores.
//
// The module in gen writes the amd64 assembly. The arm64 assembly is written by
// hand, as the generator knows only x86.
package kernel

import "slices"

// A Level is a family of kernels.
type Level int

// The levels of every architecture. [Levels] says which can run here.
const (
	Portable Level = iota
	AVX2
	AVX512
	NEON
)

var levelNames = [...]string{Portable: "portable", AVX2: "AVX2", AVX512: "AVX-512", NEON: "NEON"}

func (l Level) String() string { return levelNames[l] }

var (
	levels = append([]Level{Portable}, vectorLevels()...)
	level  = levels[len(levels)-1]
)

// Levels lists the levels that this CPU and build can run, slowest first.
func Levels() []Level { return slices.Clone(levels) }

// InUse returns the level that kernels run at.
func InUse() Level { return level }

// Use switches to one of [Levels] until restore is called. It is for tests and
// benchmarks: no kernel may be running at either moment.
func Use(l Level) (restore func()) {
	old := level
	level = l
	return func() { level = old }
}
