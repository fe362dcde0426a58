//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// vectorLevels lists the vector levels that this CPU can run, slowest first.
func vectorLevels() []Level {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasPOPCNT {
		return nil
	}
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512VL && x.HasAVX512VPOPCNTDQ {
		return []Level{AVX2, AVX512}
	}
	return []Level{AVX2}
}
