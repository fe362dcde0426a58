package lang

import (
	"errors"
	"fmt"
	"strings"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// MissingGlobal is the format of the error for a name that Seal does not know.
const MissingGlobal = "Script attempted to access nonexistent global variable '%s'"

// Seal makes t read-only, and makes it an error to read what t lacks.
func (s *State) Seal(t *glua.LTable) {
	t.Metatable = s.Register(s.L.NewTable(), Functions{"__index": func(l *glua.LState) int {
		Errorf(l, MissingGlobal, l.Get(2))
		return 0
	}})
	s.Freeze(t)
}

// Load compiles source as a function whose global variables are in globals.
// Error messages call it by name.
func (s *State) Load(source, name string, globals *glua.LTable) (*glua.LFunction, error) {
	code, err := compile(source, name)
	if err != nil {
		return nil, err
	}
	outer := s.L.NewFunctionFromProto(code)
	outer.Env = globals
	s.L.Push(outer)
	s.L.Call(Return(s.L, s.operators...), 1)
	chunk := s.L.ToFunction(-1)
	s.L.Pop(1)
	return chunk, nil
}

// compile returns the code of
//
//	local operators = ...
//	return function(...) source end
//
// where the operators have names that source cannot spell.
func compile(source, name string) (code *glua.FunctionProto, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s:%v", name, cause)
		}
	}()
	body, err := parse.Parse(strings.NewReader(source), name)
	if err != nil {
		return nil, syntaxError(err, source, name)
	}
	chunk := &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: body}
	r := rewriter{locals: map[string][]int{}}
	r.function(chunk)
	operators := &ast.LocalAssignStmt{Exprs: []ast.Expr{&ast.Comma3Expr{}}}
	for op := range operatorCount {
		operators.Names = append(operators.Names, op.variable())
	}
	code, err = glua.Compile([]ast.Stmt{operators, &ast.ReturnStmt{Exprs: []ast.Expr{chunk}}}, name)
	if fault, ok := errors.AsType[*glua.CompileError](err); ok {
		return nil, fmt.Errorf("%s:%d: %s", name, fault.Line, fault.Message)
	}
	if err == nil {
		code.FunctionPrototypes[0].IsVarArg &^= glua.VarArgNeedsArg // a chunk has no table of arguments
	}
	return code, err
}

// syntaxError gives a parser's error the form of Lua's. The parser does not say
// what it expected, so neither can the message.
func syntaxError(err error, source, name string) error {
	fault, ok := errors.AsType[*parse.Error](err)
	if !ok {
		return err
	}
	line, token := fault.Pos.Line, fault.Token
	if line == parse.EOF {
		line, token = strings.Count(source, "\n")+1, "<eof>"
	}
	return fmt.Errorf("%s:%d: unexpected symbol near '%s'", name, line, token)
}
