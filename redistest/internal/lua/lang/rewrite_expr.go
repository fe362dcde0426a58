package lang

import (
	"slices"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

var arithmeticOperators = map[string]operator{
	"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide, "%": opModulo, "^": opPower,
}

// name returns what Lua's error messages call the value of e, or nothing.
// It must be asked before e is rewritten.
func (r *rewriter) name(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.IdentExpr:
		levels := r.locals[e.Value]
		switch {
		case len(levels) == 0:
			return "global '" + e.Value + "'"
		case levels[len(levels)-1] == r.level:
			return "local '" + e.Value + "'"
		}
		return "upvalue '" + e.Value + "'"
	case *ast.AttrGetExpr:
		if key, ok := e.Key.(*ast.StringExpr); ok {
			return "field '" + key.Value + "'"
		}
		return "field '?'"
	}
	return ""
}

// operand returns e rewritten, and its name.
func (r *rewriter) operand(e ast.Expr) (value, name ast.Expr) {
	name = r.text(r.name(e))
	return r.expression(e), name
}

func (r *rewriter) expressions(list []ast.Expr) []ast.Expr {
	for i, e := range list {
		list[i] = r.expression(e)
	}
	return list
}

func (r *rewriter) expression(expr ast.Expr) ast.Expr {
	r.descend(expr)
	defer r.ascend()
	switch e := expr.(type) {
	case *ast.NumberExpr:
		f, ok := ParseNumber(e.Value)
		if !ok {
			r.fail("malformed number near '" + e.Value + "'")
		}
		e.Value = strconv.FormatFloat(f, 'e', -1, 64) // the compiler would read 010 as octal
	case *ast.IdentExpr:
		if e.Value == "arg" && len(r.locals[e.Value]) == 0 {
			// The compiler would give the chunk's own arguments.
			return r.call(opIndex, at(r.line, &ast.IdentExpr{Value: "_G"}), r.text(e.Value), r.text(""))
		}
	case *ast.AttrGetExpr:
		object, name := r.operand(e.Object)
		return r.call(opIndex, object, r.expression(e.Key), name)
	case *ast.ArithmeticOpExpr:
		a, aName := r.operand(e.Lhs)
		b, bName := r.operand(e.Rhs)
		return r.call(arithmeticOperators[e.Operator], a, b, aName, bName)
	case *ast.UnaryMinusOpExpr:
		v, name := r.operand(e.Expr)
		return r.call(opNegate, v, &ast.NilExpr{}, name)
	case *ast.UnaryLenOpExpr:
		v, name := r.operand(e.Expr)
		return r.call(opLength, v, name)
	case *ast.StringConcatOpExpr:
		return r.concatenation(e)
	case *ast.UnaryNotOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.FunctionExpr:
		r.function(e)
	case *ast.TableExpr:
		return r.constructor(e)
	case *ast.FuncCallExpr:
		if e.Func != nil {
			f, name := r.operand(e.Func)
			e.Func = r.call(opCallable, f, name)
		} else {
			object, name := r.operand(e.Receiver)
			e.Receiver = r.call(opReceiver, object, name, r.text(e.Method))
		}
		r.expressions(e.Args)
	}
	return expr
}

// concatenation makes one call of a whole chain, a .. b .. c.
func (r *rewriter) concatenation(chain ast.Expr) ast.Expr {
	var operands []ast.Expr
	for {
		link, ok := chain.(*ast.StringConcatOpExpr)
		if !ok {
			break
		}
		operands = append(operands, link.Lhs)
		chain = link.Rhs
	}
	operands = append(operands, chain)
	names := make([]string, len(operands))
	for i, operand := range operands {
		names[i] = r.name(operand)
	}
	r.expressions(operands)
	return r.call(opConcat, append(operands, r.text(strings.Join(names, "\n")))...)
}

func (r *rewriter) constructor(e *ast.TableExpr) ast.Expr {
	var keyed, listed []*ast.Field
	computed := false
	for i, field := range e.Fields {
		if _, isText := field.Key.(*ast.StringExpr); field.Key != nil && !isText {
			field.Key = r.call(opKey, single(r.expression(field.Key)))
			computed = true
		}
		field.Value = r.expression(field.Value)
		if field.Key != nil || i < len(e.Fields)-1 {
			single(field.Value)
		}
		if field.Key != nil {
			keyed = append(keyed, field)
		} else {
			listed = append(listed, field)
		}
	}
	// The compiler stores list items in batches, and a key that follows a full
	// batch makes it store that batch again, from other registers.
	if len(listed) >= glua.FieldsPerFlush {
		e.Fields = slices.Concat(keyed, listed)
	}
	if computed {
		return r.call(opTable, e)
	}
	return e
}

// single cuts e to one value, as parentheses do, and returns it.
func single(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return e
}
