package libs

import (
	"fmt"
	"math"
	"math/bits"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
)

func openBit(s *lang.State) {
	s.Library("bit", lang.Functions{
		"tobit":   func(l *glua.LState) int { return returnBits(l, checkBits(l, 1)) },
		"bnot":    func(l *glua.LState) int { return returnBits(l, ^checkBits(l, 1)) },
		"bswap":   func(l *glua.LState) int { return returnBits(l, bits.ReverseBytes32(checkBits(l, 1))) },
		"band":    fold(func(a, b uint32) uint32 { return a & b }),
		"bor":     fold(func(a, b uint32) uint32 { return a | b }),
		"bxor":    fold(func(a, b uint32) uint32 { return a ^ b }),
		"lshift":  shift(func(x uint32, n int) uint32 { return x << n }),
		"rshift":  shift(func(x uint32, n int) uint32 { return x >> n }),
		"arshift": shift(func(x uint32, n int) uint32 { return uint32(int32(x) >> n) }),
		"rol":     shift(bits.RotateLeft32),
		"ror":     shift(func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }),
		"tohex":   toHex,
	})
}

// checkBits returns argument n rounded, modulo 2^32. Adding 2^52 + 2^51 leaves
// exactly that in the low bits of a float.
func checkBits(l *glua.LState, n int) uint32 {
	return uint32(math.Float64bits(lang.CheckNumber(l, n) + (1<<52 + 1<<51)))
}

func returnBits(l *glua.LState, x uint32) int { return lang.Return(l, glua.LNumber(int32(x))) }

func fold(combine func(a, b uint32) uint32) glua.LGFunction {
	return func(l *glua.LState) int {
		x := checkBits(l, 1)
		for i := l.GetTop(); i > 1; i-- {
			x = combine(x, checkBits(l, i))
		}
		return returnBits(l, x)
	}
}

func shift(move func(x uint32, n int) uint32) glua.LGFunction {
	return func(l *glua.LState) int { return returnBits(l, move(checkBits(l, 1), int(checkBits(l, 2)%32))) }
}

func toHex(l *glua.LState) int {
	const most = 8
	x, format, digits := checkBits(l, 1), "%08x", int64(most)
	if l.GetTop() > 1 {
		digits = int64(int32(checkBits(l, 2)))
	}
	if digits < 0 {
		format, digits = "%08X", -digits
	}
	return lang.Return(l, glua.LString(fmt.Sprintf(format, x)[most-min(digits, most):]))
}
