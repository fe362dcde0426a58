//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func best() Level {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasPOPCNT:
		return Portable
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512VL && x.HasAVX512VPOPCNTDQ:
		return AVX512
	}
	return AVX2
}
