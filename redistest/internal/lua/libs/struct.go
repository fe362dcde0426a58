package libs

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/footfall/footfall/redistest/internal/lua/lang"
)

const (
	wordSize       = 8
	largestInteger = 32 // bytes
)

// fixedSizes are those of C's types on a 64-bit machine.
var fixedSizes = map[byte]int{'b': 1, 'B': 1, 'h': 2, 'H': 2, 'l': 8, 'L': 8, 'T': 8, 'f': 4, 'd': 8, 'x': 1, 's': 0}

// A field is one item of a struct's format.
type field struct {
	code      byte
	size      int
	bigEndian bool
	alignment int // the most that a field is aligned to
}

// fields yields the items of the format in the first argument.
func fields(l *glua.LState) iter.Seq[field] {
	format, _, _ := strings.Cut(lang.CheckString(l, 1), "\x00")
	number := func(otherwise int) int {
		digits := format[:len(format)-len(strings.TrimLeft(format, "0123456789"))]
		if digits == "" {
			return otherwise
		}
		format = format[len(digits):]
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil {
			lang.Errorf(l, "integral size overflow")
		}
		return int(n)
	}
	return func(yield func(field) bool) {
		f := field{alignment: 1}
		for format != "" {
			f.code, format = format[0], format[1:]
			switch f.code {
			case ' ':
				continue
			case '<', '>':
				f.bigEndian = f.code == '>'
				continue
			case '!':
				f.alignment = number(wordSize)
				if f.alignment == 0 || f.alignment&(f.alignment-1) != 0 {
					lang.Errorf(l, "alignment %d is not a power of 2", f.alignment)
				}
				continue
			case 'c':
				f.size = number(1)
			case 'i', 'I':
				f.size = number(4)
				if f.size > largestInteger {
					lang.Errorf(l, "integral size %d is larger than limit of %d", f.size, largestInteger)
				}
			default:
				size, ok := fixedSizes[f.code]
				if !ok {
					lang.ArgError(l, 1, "invalid format option '"+string([]byte{f.code})+"'")
				}
				f.size = size
			}
			if !yield(f) {
				return
			}
		}
	}
}

// padding returns how many bytes come before f if it follows so many others.
func (f field) padding(offset int) int {
	if f.size == 0 || f.code == 'c' {
		return 0
	}
	unit := min(f.size, f.alignment)
	return (unit - offset&(unit-1)) & (unit - 1)
}

func (f field) encode(x float64) []byte {
	word := lang.Unsigned(x)
	switch f.code {
	case 'f':
		word = uint64(math.Float32bits(float32(x)))
	case 'd':
		word = math.Float64bits(x)
	}
	b := make([]byte, f.size)
	for i := range b {
		b[i] = byte(word >> (8 * i))
	}
	if f.bigEndian {
		slices.Reverse(b)
	}
	return b
}

func (f field) decode(b []byte) float64 {
	if !f.bigEndian {
		slices.Reverse(b)
	}
	word := bigEndian(string(b))
	switch f.code {
	case 'f':
		return float64(math.Float32frombits(uint32(word)))
	case 'd':
		return math.Float64frombits(word)
	case 'b', 'h', 'i', 'l':
		return float64(signed(word, f.size))
	}
	return float64(word)
}

func bigEndian(b string) (word uint64) {
	for i := range len(b) {
		word = word<<8 | uint64(b[i])
	}
	return word
}

// signed extends the sign of an integer of so many bytes.
func signed(word uint64, size int) int64 {
	spare := 8 * max(wordSize-size, 0)
	return int64(word<<spare) >> spare
}

func packStruct(l *glua.LState) int {
	var out []byte
	arg := 2
	l.Push(glua.LNil) // Redis calls a missing value nil
	for f := range fields(l) {
		out = append(out, make([]byte, f.padding(len(out)))...)
		switch f.code {
		case 'x':
			out = append(out, 0)
			continue
		case 's':
			out = append(out, lang.CheckString(l, arg)+"\x00"...)
		case 'c':
			text := lang.CheckString(l, arg)
			if len(text) < f.size {
				lang.ArgError(l, arg+1, "string too short")
			}
			if f.size > 0 {
				text = text[:f.size]
			}
			out = append(out, text...)
		default:
			out = append(out, f.encode(lang.CheckNumber(l, arg))...)
		}
		lang.CheckLength(l, int64(len(out)))
		arg++
	}
	return lang.Return(l, glua.LString(out))
}

func unpackStruct(l *glua.LState) int {
	items, data, offset := fields(l), lang.CheckString(l, 2), lang.OptInt(l, 3, 1)-1
	if offset < 0 {
		lang.ArgError(l, 3, "offset must be 1 or greater")
	}
	l.SetTop(0)
	take := func(n int64) string {
		if n < 0 || n > int64(len(data)-offset) {
			lang.ArgError(l, 2, "data string too short")
		}
		offset += int(n)
		return data[offset-int(n) : offset]
	}
	for f := range items {
		take(int64(f.padding(offset)))
		text := take(int64(f.size))
		switch {
		case f.code == 'x':
		case f.code == 's':
			length := strings.IndexByte(data[offset:], 0)
			if length < 0 {
				lang.Errorf(l, "unfinished string in data")
			}
			l.Push(glua.LString(take(int64(length))))
			take(1)
		case f.code == 'c' && f.size == 0:
			length, ok := lang.ToNumber(l.Get(-1))
			if !ok {
				lang.Errorf(l, "format 'c0' needs a previous size")
			}
			l.Replace(-1, glua.LString(take(lang.Truncate(length))))
		case f.code == 'c':
			l.Push(glua.LString(text))
		default:
			l.Push(glua.LNumber(f.decode([]byte(text))))
		}
	}
	l.Push(glua.LNumber(offset + 1))
	return l.GetTop()
}

func structSize(l *glua.LState) int {
	size := 0
	for f := range fields(l) {
		if f.code == 's' {
			lang.ArgError(l, 1, "option 's' has no fixed size")
		} else if f.code == 'c' && f.size == 0 {
			lang.ArgError(l, 1, "option 'c0' has no fixed size")
		}
		size += f.padding(size) + f.size
	}
	return lang.Return(l, glua.LNumber(size))
}
