// Package kernel holds the loops that bitmaps and sketches spend their time in.
// Each has a portable form, which is always compiled, and on amd64 an AVX2 and
// an AVX-512 form, picked at run time. The purego build tag leaves only the
// portable forms. The module in gen writes the assembly.
package kernel

// A Level is a family of kernels.
type Level int

// The levels, slowest first. A CPU that runs one runs those before it.
const (
	Portable Level = iota
	AVX2
	AVX512
)

func (l Level) String() string { return [...]string{"portable", "AVX2", "AVX-512"}[l] }

var level = best()

// Levels lists the levels that this CPU and build can run, slowest first.
func Levels() []Level { return []Level{Portable, AVX2, AVX512}[:best()+1] }

// InUse returns the level that kernels run at.
func InUse() Level { return level }

// Use switches to one of [Levels] until restore is called. It is for tests and
// benchmarks: no kernel may be running at either moment.
func Use(l Level) (restore func()) {
	old := level
	level = l
	return func() { level = old }
}
