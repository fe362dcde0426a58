package lang

import (
	"math"
	"math/big"

	glua "github.com/yuin/gopher-lua"
)

func (s *State) openMath() {
	const radiansPerDegree = math.Pi / 180
	var generator rand48
	generator.seed(0)
	library := s.Library("math", Functions{
		"abs": unary(math.Abs), "ceil": unary(math.Ceil), "floor": unary(math.Floor),
		"acos": unary(math.Acos), "asin": unary(math.Asin), "atan": unary(math.Atan),
		"cos": unary(math.Cos), "sin": unary(math.Sin), "tan": unary(math.Tan),
		"cosh": unary(math.Cosh), "sinh": unary(math.Sinh), "tanh": unary(math.Tanh),
		"exp": unary(math.Exp), "log": unary(math.Log), "log10": unary(log10), "sqrt": unary(math.Sqrt),
		"atan2": binary(math.Atan2), "fmod": binary(fmod), "mod": binary(fmod), "pow": binary(power),
		"deg": unary(func(x float64) float64 { return x / radiansPerDegree }),
		"rad": unary(func(x float64) float64 { return x * radiansPerDegree }),
		"max": extreme(func(x, best float64) bool { return x > best }),
		"min": extreme(func(x, best float64) bool { return x < best }),
		"ldexp": func(l *glua.LState) int {
			return Return(l, glua.LNumber(math.Ldexp(CheckNumber(l, 1), CheckInt(l, 2))))
		},
		"frexp": func(l *glua.LState) int {
			fraction, exponent := math.Frexp(CheckNumber(l, 1))
			return Return(l, glua.LNumber(fraction), glua.LNumber(exponent))
		},
		"modf": func(l *glua.LState) int {
			whole, fraction := math.Modf(CheckNumber(l, 1))
			if math.IsInf(whole, 0) {
				fraction = math.Copysign(0, whole)
			}
			return Return(l, glua.LNumber(whole), glua.LNumber(fraction))
		},
		"random":     generator.random,
		"randomseed": func(l *glua.LState) int { generator.seed(CheckInt(l, 1)); return 0 },
	})
	library.RawSetString("pi", glua.LNumber(math.Pi))
	library.RawSetString("huge", glua.LNumber(math.Inf(1)))
}

func unary(f func(float64) float64) glua.LGFunction {
	return func(l *glua.LState) int { return Return(l, glua.LNumber(f(CheckNumber(l, 1)))) }
}

func binary(f func(a, b float64) float64) glua.LGFunction {
	return func(l *glua.LState) int { return Return(l, glua.LNumber(f(CheckNumber(l, 1), CheckNumber(l, 2)))) }
}

func extreme(beats func(x, best float64) bool) glua.LGFunction {
	return func(l *glua.LState) int {
		best := CheckNumber(l, 1)
		for i := 2; i <= l.GetTop(); i++ {
			if x := CheckNumber(l, i); beats(x, best) {
				best = x
			}
		}
		return Return(l, glua.LNumber(best))
	}
}

// fmod has C's sign on a result that is not a number.
func fmod(a, b float64) float64 {
	remainder := math.Mod(a, b)
	if math.IsNaN(remainder) {
		return math.Copysign(remainder, -1)
	}
	return remainder
}

// log10 is exact for powers of ten, as C's is and Go's is not.
func log10(x float64) float64 {
	log := math.Log10(x)
	if whole := math.Round(log); math.Abs(whole) < 400 && math.Pow10(int(whole)) == x {
		return whole
	}
	return log
}

// power rounds a whole power once, as C does; Go's Pow rounds at each step.
func power(x, y float64) float64 {
	const precision, largest = 160, 1100
	result := math.Pow(x, y)
	if x == 2 || y == 2 || y != math.Trunc(y) || math.Abs(y) > largest || result == 0 || math.IsInf(x, 0) || math.IsNaN(x) {
		return result
	}
	product := big.NewFloat(1).SetPrec(precision)
	square := big.NewFloat(x).SetPrec(precision)
	for n := int(math.Abs(y)); n > 0; n /= 2 {
		if n%2 == 1 {
			product.Mul(product, square)
		}
		square.Mul(square, square)
	}
	if y < 0 {
		product.Quo(big.NewFloat(1), product)
	}
	result, _ = product.Float64()
	return result
}

// rand48 is POSIX's lrand48, so that a seed gives the numbers it gives in Redis.
type rand48 uint64

func (r *rand48) seed(n int) { *r = rand48(uint32(n))<<16 | 0x330e }

func (r *rand48) random(l *glua.LState) int {
	*r = (*r*0x5deece66d + 0xb) % (1 << 48)
	fraction := float64(*r>>17%math.MaxInt32) / math.MaxInt32
	low, count := 1, l.GetTop()
	switch {
	case count == 0:
		return Return(l, glua.LNumber(fraction))
	case count == 2:
		low = CheckInt(l, 1)
	case count > 2:
		Errorf(l, "wrong number of arguments")
	}
	high := CheckInt(l, count)
	if low > high {
		ArgError(l, count, "interval is empty")
	}
	return Return(l, glua.LNumber(math.Floor(fraction*(float64(high)-float64(low)+1))+float64(low)))
}
