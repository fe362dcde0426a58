package resp

import (
	"math"
	"strconv"
	"strings"
)

// A Writer builds replies in a buffer. Types that RESP2 lacks are written as
// Redis writes them there.
type Writer struct {
	Buf   []byte
	RESP3 bool
}

func (w *Writer) header(kind byte, n int64) {
	w.Buf = append(strconv.AppendInt(append(w.Buf, kind), n, 10), '\r', '\n')
}

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

// Error writes an error. A line break in it, which may come from a client's
// text, becomes a space, so that it cannot start another reply.
func (w *Writer) Error(text string) {
	w.Buf = append(append(append(w.Buf, '-'), oneLine.Replace(text)...), '\r', '\n')
}

// Status writes a simple string, which must be one line.
func (w *Writer) Status(text string) {
	w.Buf = append(append(append(w.Buf, '+'), text...), '\r', '\n')
}

// OK writes the status OK.
func (w *Writer) OK() { w.Status("OK") }

// Int writes an integer.
func (w *Writer) Int(n int64) { w.header(':', n) }

// Count writes an integer.
func (w *Writer) Count(n int) { w.Int(int64(n)) }

// Bool writes the integer 1 or 0.
func (w *Writer) Bool(b bool) {
	if b {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Bulk writes a bulk string.
func (w *Writer) Bulk(s string) { blob(w, '$', s) }

// Bytes writes a bulk string.
func (w *Writer) Bytes(b []byte) { blob(w, '$', b) }

func blob[T string | []byte](w *Writer, kind byte, s T) {
	w.header(kind, int64(len(s)))
	w.Buf = append(append(w.Buf, s...), '\r', '\n')
}

// Bulks writes an array of bulk strings, which is also how a command is sent.
func (w *Writer) Bulks(items []string) {
	w.Array(len(items))
	for _, s := range items {
		w.Bulk(s)
	}
}

// Text writes a verbatim string.
func (w *Writer) Text(s string) {
	if w.RESP3 {
		blob(w, '=', "txt:"+s)
	} else {
		w.Bulk(s)
	}
}

// Null writes a missing string.
func (w *Writer) Null() { w.null('$') }

// NullArray writes a missing array.
func (w *Writer) NullArray() { w.null('*') }

func (w *Writer) null(kind byte) {
	if w.RESP3 {
		w.Buf = append(w.Buf, "_\r\n"...)
	} else {
		w.header(kind, -1)
	}
}

// Array starts an array of n items.
func (w *Writer) Array(n int) { w.header('*', int64(n)) }

// Push starts a message of n items that answers no command.
func (w *Writer) Push(n int) { w.list('>', n) }

// Set starts a set of n items.
func (w *Writer) Set(n int) { w.list('~', n) }

// list starts a kind of aggregate that RESP2 writes as an array.
func (w *Writer) list(kind byte, n int) {
	if !w.RESP3 {
		kind = '*'
	}
	w.header(kind, int64(n))
}

// Map starts a map of n pairs.
func (w *Writer) Map(n int) {
	if w.RESP3 {
		w.header('%', int64(n))
	} else {
		w.Array(2 * n)
	}
}

// Key writes the key of a pair in a map, and returns w for the value.
func (w *Writer) Key(name string) *Writer {
	w.Bulk(name)
	return w
}

// Double writes a floating-point number.
func (w *Writer) Double(f float64) {
	if w.RESP3 {
		w.Buf = append(AppendDouble(append(w.Buf, ','), f), '\r', '\n')
	} else {
		var buf [32]byte
		w.Bytes(AppendDouble(buf[:0], f))
	}
}

// AppendDouble appends the shortest digits of f, in the notation Redis picks.
func AppendDouble(b []byte, f float64) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(b, "inf"...)
	case math.IsInf(f, -1):
		return append(b, "-inf"...)
	case f == math.Trunc(f) && math.Abs(f) <= 1<<62:
		return strconv.AppendFloat(b, f, 'f', 0, 64)
	case 1e-3 <= math.Abs(f) && math.Abs(f) < 1e4:
		return strconv.AppendFloat(b, f, 'f', -1, 64)
	}
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(power)
	_, fraction, _ := strings.Cut(mantissa, ".")
	// Plain notation may need up to seven trailing zeros, or six decimals.
	if zeros := exponent - len(fraction); -7 < zeros && zeros <= 7 {
		return strconv.AppendFloat(b, f, 'f', -1, 64)
	}
	return append(append(append(b, mantissa...), 'e', power[0]), strings.TrimLeft(power[1:], "0")...)
}
