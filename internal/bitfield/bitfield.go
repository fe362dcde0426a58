// Package bitfield has one subcommand of BITFIELD as plain data, for package bitmap to
// run and for the homes to log or send.
package bitfield

import (
	"fmt"
	"strconv"
)

// A Verb is what a subcommand does. Files hold these numbers.
type Verb byte

// The verbs.
const (
	Get Verb = iota
	Set
	Incr
)

// Parts are those of a subcommand, which may not be valid.
type Parts struct {
	Verb     Verb
	Signed   bool
	Width    int
	Offset   int64
	Operand  int64
	Overflow int // a bitmap.Overflow
}

// An Op is the underlying type of bitmap.FieldOp, so a conversion reaches its Parts.
type Op struct{ parts Parts }

// OpOf returns the subcommand with some parts.
func OpOf(p Parts) Op { return Op{p} }

// Parts undoes [OpOf].
func (op Op) Parts() Parts { return op.parts }

// Words returns a valid subcommand as BITFIELD takes it.
func (op Op) Words() []string {
	p := op.parts
	typ := fmt.Sprint("u", p.Width)
	if p.Signed {
		typ = fmt.Sprint("i", p.Width)
	}
	offset := strconv.FormatInt(p.Offset, 10)
	if p.Verb == Get {
		return []string{"GET", typ, offset}
	}
	overflow := [...]string{"WRAP", "SAT", "FAIL"}[p.Overflow]
	verb := [...]string{Set: "SET", Incr: "INCRBY"}[p.Verb]
	return []string{"OVERFLOW", overflow, verb, typ, offset, strconv.FormatInt(p.Operand, 10)}
}
