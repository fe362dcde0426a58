//go:build !purego

package kernel

// vectorLevels needs no check, since Go itself requires NEON of an arm64 CPU.
func vectorLevels() []Level { return []Level{NEON} }
