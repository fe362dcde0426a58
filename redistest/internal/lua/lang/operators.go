package lang

import (
	"math"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// An operator is a Go function that rewritten code calls. Besides its operands
// it is given their names, such as "local 'x'", for error messages.
type operator int

const (
	opAdd operator = iota // a, b, a's name, b's name; so are the next six
	opSubtract
	opMultiply
	opDivide
	opModulo
	opPower
	opNegate
	opConcat    // values, then their names on a line each
	opLength    // v, name
	opIndex     // object, key, name
	opAssign    // object, key, v, name
	opSetGlobal // v
	opCallable  // f, name; returns f
	opReceiver  // object, name, method; returns object
	opKey       // a key in a constructor; returns it as tables hold it
	opTable     // a table made with such keys; returns it
	opForNumber // v, its part in the loop; returns a number
	opTick
	operatorCount
)

const (
	maxMetaChain = 100
	readOnly     = "Attempt to modify a readonly table"
)

func (s *State) operatorTable() [operatorCount]glua.LGFunction {
	return [...]glua.LGFunction{
		opAdd:       s.arithmetic("__add", func(a, b float64) float64 { return a + b }),
		opSubtract:  s.arithmetic("__sub", func(a, b float64) float64 { return a - b }),
		opMultiply:  s.arithmetic("__mul", func(a, b float64) float64 { return a * b }),
		opDivide:    s.arithmetic("__div", func(a, b float64) float64 { return a / b }),
		opModulo:    s.arithmetic("__mod", modulo),
		opPower:     s.arithmetic("__pow", power),
		opNegate:    s.arithmetic("__unm", func(a, _ float64) float64 { return -a }),
		opConcat:    s.concat,
		opLength:    s.length,
		opIndex:     func(l *glua.LState) int { return Return(l, s.index(l, l.Get(1), l.Get(2), l.Get(3))) },
		opAssign:    s.assign,
		opSetGlobal: func(l *glua.LState) int { Errorf(l, readOnly); return 0 },
		opCallable:  s.callable,
		opReceiver:  s.receiver,
		opKey:       constructorKey,
		opTable:     finishTable,
		opForNumber: forNumber,
		opTick:      func(l *glua.LState) int { s.Tick(l); return 0 },
	}
}

// modulo rounds its product, which some processors would otherwise fuse.
func modulo(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }

const unnamed = glua.LString("")

func operandError(l *glua.LState, action string, v, name glua.LValue) {
	if name == unnamed {
		Errorf(l, "attempt to %s a %s value", action, v.Type())
	}
	Errorf(l, "attempt to %s %s (a %s value)", action, name, v.Type())
}

// metamethod returns a's handler for an event, or else b's, or nil.
func metamethod(l *glua.LState, event string, a, b glua.LValue) glua.LValue {
	if handler := l.GetMetaField(a, event); handler != glua.LNil {
		return handler
	}
	return l.GetMetaField(b, event)
}

func (s *State) arithmetic(event string, compute func(a, b float64) float64) glua.LGFunction {
	return func(l *glua.LState) int {
		a, b := l.Get(1), l.Get(2)
		if event == "__unm" {
			b = a
		}
		x, aIsNumber := ToNumber(a)
		y, bIsNumber := ToNumber(b)
		if aIsNumber && bIsNumber {
			return Return(l, glua.LNumber(compute(x, y)))
		}
		handler := metamethod(l, event, a, b)
		if handler == glua.LNil && aIsNumber {
			operandError(l, "perform arithmetic on", b, l.Get(4))
		} else if handler == glua.LNil {
			operandError(l, "perform arithmetic on", a, l.Get(3))
		}
		return Return(l, s.call(l, handler, a, b))
	}
}

// concat joins its operands from the right.
func (s *State) concat(l *glua.LState) int {
	count := l.GetTop() - 1
	name := func(i int) glua.LValue { return glua.LString(strings.Split(l.ToString(count+1), "\n")[i-1]) }
	right := l.Get(count)
	for i := count - 1; i >= 1; i-- {
		left := l.Get(i)
		head, leftIsText := ToString(left)
		tail, rightIsText := ToString(right)
		if leftIsText && rightIsText {
			CheckLength(l, int64(len(head))+int64(len(tail)))
			right = glua.LString(head + tail)
			continue
		}
		handler := metamethod(l, "__concat", left, right)
		if handler == glua.LNil && leftIsText {
			operandError(l, "concatenate", right, name(i+1))
		} else if handler == glua.LNil {
			operandError(l, "concatenate", left, name(i))
		}
		right = s.call(l, handler, left, right)
	}
	return Return(l, right)
}

func (*State) length(l *glua.LState) int {
	switch v := l.Get(1).(type) {
	case glua.LString:
		return Return(l, glua.LNumber(len(v)))
	case *glua.LTable:
		return Return(l, glua.LNumber(v.Len()))
	}
	operandError(l, "get length of", l.Get(1), l.Get(2))
	return 0
}

func (s *State) index(l *glua.LState, object, key, name glua.LValue) glua.LValue {
	for range maxMetaChain {
		t, isTable := object.(*glua.LTable)
		if isTable {
			if v := Get(t, key); v != glua.LNil {
				return v
			}
		}
		handler := l.GetMetaField(object, "__index")
		switch {
		case handler == glua.LNil && isTable:
			return glua.LNil
		case handler == glua.LNil:
			operandError(l, "index", object, name)
		case handler.Type() == glua.LTFunction:
			if s.frozen[t] {
				Errorf(l, MissingGlobal, key) // its handler would not know the line
			}
			return s.call(l, handler, object, key)
		}
		object, name = handler, unnamed
	}
	Errorf(l, "loop in gettable")
	return nil
}

func (s *State) assign(l *glua.LState) int {
	object, key, v, name := l.Get(1), l.Get(2), l.Get(3), l.Get(4)
	for range maxMetaChain {
		t, isTable := object.(*glua.LTable)
		handler := l.GetMetaField(object, "__newindex")
		switch {
		case s.frozen[t]:
			Errorf(l, readOnly)
		case isTable && (handler == glua.LNil || Get(t, key) != glua.LNil):
			Set(l, t, key, v)
			return 0
		case handler == glua.LNil:
			operandError(l, "index", object, name)
		case handler.Type() == glua.LTFunction:
			s.call(l, handler, object, key, v)
			return 0
		}
		object, name = handler, unnamed
	}
	Errorf(l, "loop in settable")
	return 0
}

func checkCallable(l *glua.LState, f, name glua.LValue) {
	if f.Type() != glua.LTFunction && l.GetMetaField(f, "__call").Type() != glua.LTFunction {
		operandError(l, "call", f, name)
	}
}

func (s *State) callable(l *glua.LState) int {
	s.Tick(l)
	checkCallable(l, l.Get(1), l.Get(2))
	return Return(l, l.Get(1))
}

// receiver checks a method call, unless looking for the method could run code.
func (s *State) receiver(l *glua.LState) int {
	s.Tick(l)
	object, method := l.Get(1), l.Get(3)
	if t, ok := object.(*glua.LTable); !ok || t.Metatable == glua.LNil {
		f := s.index(l, object, method, l.Get(2))
		if f.Type() != glua.LTFunction {
			checkCallable(l, f, glua.LString("method '"+method.String()+"'"))
		}
	}
	return Return(l, object)
}

func constructorKey(l *glua.LState) int {
	checkKey(l, l.Get(1))
	if i, ok := listIndex(l.Get(1)); ok {
		l.Push(sparseKey{glua.LNumber(i)})
	}
	return 1
}

// finishTable sorts out the numeric keys of a constructor, where list items win.
func finishTable(l *glua.LState) int {
	t := checkTable(l)
	for i := range t.Len() {
		if t.RawGetInt(i+1) != glua.LNil {
			t.RawSetH(sparseKey{glua.LNumber(i + 1)}, glua.LNil)
		}
	}
	extendList(t)
	return 1
}

func forNumber(l *glua.LState) int {
	f, ok := ToNumber(l.Get(1))
	if !ok {
		Errorf(l, "'for' %s must be a number", l.Get(2))
	}
	return Return(l, glua.LNumber(f))
}
