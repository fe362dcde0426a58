package libs

import (
	"encoding/binary"
	"math"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
)

// The first bytes of MessagePack's values. Each wider form has the next code.
const (
	packFixMap   = 0x80
	packFixArray = 0x90
	packFixText  = 0xa0
	packNil      = 0xc0
	packFalse    = 0xc2
	packTrue     = 0xc3
	packFloat32  = 0xca
	packFloat64  = 0xcb
	packUint8    = 0xcc
	packInt8     = 0xd0
	packText8    = 0xd9
	packArray16  = 0xdc
	packMap16    = 0xde
	packNegative = 0xe0

	maxPackDepth   = 16 // deeper tables are packed as nil
	maxUnpackDepth = lang.MaxResults
)

func openMessagePack(s *lang.State) {
	s.Library("cmsgpack", lang.Functions{
		"pack": func(l *glua.LState) int {
			if l.GetTop() == 0 {
				lang.ArgError(l, 0, "MessagePack pack needs input.")
			}
			p := packer{state: s, l: l}
			for _, v := range lang.Args(l, 1) {
				p.value(v, 0)
			}
			return lang.Return(l, glua.LString(p.out))
		},
		"unpack":       func(l *glua.LState) int { return unpackValues(l, 0, 0) },
		"unpack_one":   func(l *glua.LState) int { return unpackValues(l, 1, lang.OptInt(l, 2, 0)) },
		"unpack_limit": func(l *glua.LState) int { return unpackValues(l, lang.CheckInt(l, 2), lang.OptInt(l, 3, 0)) },
	})
}

type packer struct {
	state *lang.State
	l     *glua.LState
	out   []byte
}

// word writes a code and the last size bytes of n.
func (p *packer) word(code byte, n uint64, size int) {
	var b [wordSize]byte
	binary.BigEndian.PutUint64(b[:], n)
	p.out = append(p.out, code)
	p.out = append(p.out, b[wordSize-size:]...)
}

// sized writes n in the first form that holds it, from one of the given size.
func (p *packer) sized(code byte, size int, n uint64) {
	for size < wordSize && n>>(8*size) != 0 {
		code, size = code+1, size*2
	}
	p.word(code, n, size)
}

func (p *packer) value(v glua.LValue, depth int) {
	p.state.Tick(p.l)
	lang.CheckLength(p.l, int64(len(p.out)))
	switch v := v.(type) {
	case glua.LBool:
		code := byte(packFalse)
		if v {
			code = packTrue
		}
		p.out = append(p.out, code)
	case glua.LNumber:
		p.number(float64(v))
	case glua.LString:
		if len(v) < packNil-packFixText {
			p.out = append(p.out, packFixText+byte(len(v)))
		} else {
			p.sized(packText8, 1, uint64(len(v)))
		}
		p.out = append(p.out, v...)
	case *glua.LTable:
		p.table(v, depth)
	default:
		p.out = append(p.out, packNil)
	}
}

func (p *packer) number(f float64) {
	n := lang.Truncate(f)
	switch {
	case float64(n) != f && float64(float32(f)) == f:
		p.word(packFloat32, uint64(math.Float32bits(float32(f))), 4)
	case float64(n) != f:
		p.word(packFloat64, math.Float64bits(f), wordSize)
	case -32 <= n && n <= math.MaxInt8:
		p.out = append(p.out, byte(n))
	case n > 0:
		p.sized(packUint8, 1, uint64(n))
	default:
		code, size := byte(packInt8), 1
		for signed(uint64(n), size) != n {
			code, size = code+1, size*2
		}
		p.word(code, uint64(n), size)
	}
}

func (p *packer) table(t *glua.LTable, depth int) {
	if depth == maxPackDepth {
		p.out = append(p.out, packNil)
		return
	}
	count, largest, isList := shape(t)
	isList = isList && float64(count) == largest
	short, long := byte(packFixMap), byte(packMap16)
	if isList {
		short, long = packFixArray, packArray16
	}
	if count < packFixArray-packFixMap {
		p.out = append(p.out, short+byte(count))
	} else {
		p.sized(long, 2, uint64(count))
	}
	for key, v := range lang.Pairs(t) {
		if !isList {
			p.value(key, depth+1)
		}
		p.value(v, depth+1)
	}
}

// shape counts t's keys, and if all are positive integers returns the largest.
func shape(t *glua.LTable) (count int, largest float64, indexes bool) {
	indexes = true
	for key := range lang.Pairs(t) {
		n, _ := key.(glua.LNumber)
		indexes = indexes && n >= 1 && float64(n) == math.Floor(float64(n))
		largest = max(largest, float64(n))
		count++
	}
	return count, largest, indexes
}

// unpackValues returns every value if limit and offset are zero. Otherwise it
// returns the next offset, or -1 at the end, and up to limit values.
func unpackValues(l *glua.LState, limit, offset int) int {
	data := lang.CheckString(l, 1)
	if offset < 0 || limit < 0 {
		lang.Errorf(l, "Invalid request to unpack with offset of %d and limit of %d.", offset, len(data))
	} else if offset > len(data) {
		lang.Errorf(l, "Start offset %d greater than input length %d.", offset, len(data))
	}
	all := limit == 0 && offset == 0
	u := unpacker{l, data[offset:]}
	l.SetTop(0)
	for u.rest != "" && (all || l.GetTop() < limit) {
		l.Push(u.value(l.GetTop()))
	}
	if !all {
		next := len(data) - len(u.rest)
		if u.rest == "" {
			next = -1
		}
		l.Insert(glua.LNumber(next), 1)
	}
	return l.GetTop()
}

type unpacker struct {
	l    *glua.LState
	rest string
}

func (u *unpacker) take(n uint64) string {
	if n > uint64(len(u.rest)) {
		lang.Errorf(u.l, "Missing bytes in input.")
	}
	taken := u.rest[:n]
	u.rest = u.rest[n:]
	return taken
}

func (u *unpacker) word(size int) uint64 { return bigEndian(u.take(uint64(size))) }

func (u *unpacker) value(depth int) glua.LValue {
	if depth >= maxUnpackDepth {
		lang.Errorf(u.l, "stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)")
	}
	code := u.take(1)[0]
	switch {
	case code < packFixMap || code >= packNegative:
		return glua.LNumber(int8(code))
	case code < packFixArray:
		return u.table(uint64(code-packFixMap), true, depth)
	case code < packFixText:
		return u.table(uint64(code-packFixArray), false, depth)
	case code < packNil:
		return glua.LString(u.take(uint64(code - packFixText)))
	case code == packNil:
		return glua.LNil
	case code == packFalse || code == packTrue:
		return glua.LBool(code == packTrue)
	case code == packFloat32:
		return glua.LNumber(math.Float32frombits(uint32(u.word(4))))
	case code == packFloat64:
		return glua.LNumber(math.Float64frombits(u.word(wordSize)))
	case code >= packMap16:
		return u.table(u.word(2<<(code-packMap16)), true, depth)
	case code >= packArray16:
		return u.table(u.word(2<<(code-packArray16)), false, depth)
	case code >= packText8:
		return glua.LString(u.take(u.word(1 << (code - packText8))))
	case packInt8 <= code && code < packInt8+4:
		size := 1 << (code - packInt8)
		return glua.LNumber(signed(u.word(size), size))
	case packUint8 <= code && code < packInt8:
		return glua.LNumber(int64(u.word(1 << (code - packUint8)))) // Redis takes even these as signed
	}
	lang.Errorf(u.l, "Bad data format in input.")
	return nil
}

func (u *unpacker) table(count uint64, keyed bool, depth int) glua.LValue {
	t := u.l.CreateTable(0, 0)
	for i := range count {
		var key glua.LValue = glua.LNumber(i + 1)
		if keyed {
			key = u.value(depth + 1)
		}
		lang.Set(u.l, t, key, u.value(depth+1))
	}
	return t
}
