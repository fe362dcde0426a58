package lang

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

// maxSyntaxDepth bounds the recursion of the rewriter and of the compiler.
const maxSyntaxDepth = 1000

// A rewriter turns a syntax tree into one that gopher-lua runs as Lua would:
//
//	a + t.x          add(a, index(t, "x", "local 't'"), "local 'a'", "field 'x'")
//	a, b = b, a      do local v0, v1 = b, a; b = v1; a = v0 end
//	while c do end   while c do tick() end
//
// It panics with a line number and a message if Lua would not compile the tree.
type rewriter struct {
	locals   map[string][]int // by name, the level of each function that declares it, innermost last
	declared []string         // the names in scope, in order
	level    int              // of the function being rewritten
	depth    int
	line     int
}

func (r *rewriter) fail(message string) { panic(fmt.Sprintf("%d: %s", r.line, message)) }

func (r *rewriter) descend(node ast.PositionHolder) {
	if node.Line() > 0 {
		r.line = node.Line()
	}
	r.depth++
	if r.depth > maxSyntaxDepth {
		r.fail("chunk has too many syntax levels")
	}
}

func (r *rewriter) ascend() { r.depth-- }

func (r *rewriter) declare(names ...string) {
	for _, name := range names {
		r.locals[name] = append(r.locals[name], r.level)
	}
	r.declared = append(r.declared, names...)
}

// forget ends the scope of all but the first n names.
func (r *rewriter) forget(n int) {
	for _, name := range r.declared[n:] {
		levels := r.locals[name]
		r.locals[name] = levels[:len(levels)-1]
	}
	r.declared = r.declared[:n]
}

func (r *rewriter) function(f *ast.FunctionExpr) {
	names := slices.Clone(f.ParList.Names)
	if f.ParList.HasVargs && r.level > 0 {
		names = append(names, "arg")
	}
	r.level++
	f.Stmts = r.block(f.Stmts, names...)
	r.level--
}

// block rewrites statements in a new scope, which starts with the given names.
func (r *rewriter) block(body []ast.Stmt, names ...string) []ast.Stmt {
	defer r.forget(len(r.declared))
	r.declare(names...)
	return r.statements(body)
}

func (r *rewriter) statements(body []ast.Stmt) []ast.Stmt {
	for i, stmt := range body {
		body[i] = r.statement(stmt)
	}
	return body
}

// ticking returns the body of a loop, made so that the loop can be stopped.
func (r *rewriter) ticking(body []ast.Stmt) []ast.Stmt {
	return slices.Insert(body, 0, r.do(opTick))
}

func (r *rewriter) statement(stmt ast.Stmt) ast.Stmt {
	r.descend(stmt)
	defer r.ascend()
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		return r.assignment(s.Lhs, s.Rhs)
	case *ast.LocalAssignStmt:
		r.local(s)
	case *ast.FuncDefStmt:
		target := s.Name.Func
		if target == nil {
			target = &ast.AttrGetExpr{Object: s.Name.Receiver, Key: r.text(s.Name.Method)}
			s.Func.ParList.Names = slices.Insert(s.Func.ParList.Names, 0, "self")
		}
		return r.assignment([]ast.Expr{target}, []ast.Expr{s.Func})
	case *ast.FuncCallStmt:
		s.Expr = r.expression(s.Expr)
	case *ast.ReturnStmt:
		r.expressions(s.Exprs)
	case *ast.DoBlockStmt:
		s.Stmts = r.block(s.Stmts)
	case *ast.IfStmt:
		s.Condition = r.expression(s.Condition)
		s.Then = r.block(s.Then)
		s.Else = r.block(s.Else)
	case *ast.WhileStmt:
		s.Condition = r.expression(s.Condition)
		s.Stmts = r.ticking(r.block(s.Stmts))
	case *ast.RepeatStmt:
		defer r.forget(len(r.declared)) // the condition sees the body's variables
		s.Stmts = r.ticking(r.statements(s.Stmts))
		s.Condition = r.expression(s.Condition)
	case *ast.NumberForStmt:
		s.Init = r.call(opForNumber, r.expression(s.Init), r.text("initial value"))
		s.Limit = r.call(opForNumber, r.expression(s.Limit), r.text("limit"))
		if s.Step != nil {
			s.Step = r.call(opForNumber, r.expression(s.Step), r.text("step"))
		}
		s.Stmts = r.ticking(r.block(s.Stmts, s.Name))
	case *ast.GenericForStmt:
		return r.genericFor(s)
	case *ast.GotoStmt, *ast.LabelStmt:
		r.fail("unexpected symbol near 'goto'") // it came with Lua 5.2
	}
	return stmt
}

// genericFor evaluates the loop's expressions before the loop. In its head, the
// compiler gives nested calls the same register.
func (r *rewriter) genericFor(s *ast.GenericForStmt) ast.Stmt {
	head := at(s.Line(), &ast.LocalAssignStmt{Names: []string{"(iterator)", "(state)", "(control)"}})
	head.Exprs, s.Exprs = r.expressions(s.Exprs), nil
	for _, name := range head.Names {
		s.Exprs = append(s.Exprs, at(s.Line(), &ast.IdentExpr{Value: name}))
	}
	check := r.do(opCallable, s.Exprs[0], r.text(""))
	s.Stmts = r.ticking(r.block(s.Stmts, s.Names...))
	return at(s.Line(), &ast.DoBlockStmt{Stmts: []ast.Stmt{head, check, s}})
}

func (r *rewriter) local(s *ast.LocalAssignStmt) {
	// The parser gives "local function f" a last line, and "local f =" none.
	// Only the first lets the function see itself.
	if s.LastLine() != 0 {
		r.declare(s.Names...)
		r.expressions(s.Exprs)
		return
	}
	r.expressions(s.Exprs)
	r.declare(s.Names...)
	if len(s.Exprs) == 1 {
		if _, ok := s.Exprs[0].(*ast.FunctionExpr); ok {
			s.Exprs = append(s.Exprs, &ast.NilExpr{}) // or the compiler takes it for the first
		}
	}
}

// assignment evaluates everything into temporary variables before it stores any.
func (r *rewriter) assignment(targets, values []ast.Expr) ast.Stmt {
	line := r.line
	temporaries := at(line, &ast.LocalAssignStmt{})
	temporary := func() ast.Expr {
		name := "(value " + strconv.Itoa(len(temporaries.Names)) + ")"
		temporaries.Names = append(temporaries.Names, name)
		return at(line, &ast.IdentExpr{Value: name})
	}
	places := make([][]ast.Expr, len(targets)) // of a field: its object, key and name
	for i, target := range targets {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			places[i] = []ast.Expr{temporary(), temporary(), r.text(r.name(field.Object))}
			temporaries.Exprs = append(temporaries.Exprs, r.expression(field.Object), r.expression(field.Key))
		}
	}
	temporaries.Exprs = append(temporaries.Exprs, r.expressions(values)...)

	r.line = line
	var steps []ast.Stmt
	for i, target := range targets {
		value := temporary()
		switch variable, isVariable := target.(*ast.IdentExpr); {
		case places[i] != nil:
			steps = append(steps, r.do(opAssign, slices.Insert(places[i], 2, value)...))
		case !isVariable:
			r.fail("syntax error near '='")
		case len(r.locals[variable.Value]) == 0:
			steps = append(steps, r.do(opSetGlobal, value))
		default:
			steps = append(steps, at(line, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{value}}))
		}
	}
	steps = append(steps, temporaries)
	slices.Reverse(steps) // Lua stores from right to left
	return at(line, &ast.DoBlockStmt{Stmts: steps})
}

// at puts a new node on a line of the source.
func at[Node ast.PositionHolder](line int, node Node) Node {
	node.SetLine(line)
	node.SetLastLine(line)
	return node
}

// variable returns the name by which rewritten code knows op.
func (op operator) variable() string { return "(operator " + strconv.Itoa(int(op)) + ")" }

func (r *rewriter) call(op operator, args ...ast.Expr) ast.Expr {
	f := at(r.line, &ast.IdentExpr{Value: op.variable()})
	return at(r.line, &ast.FuncCallExpr{Func: f, Args: args, AdjustRet: true})
}

func (r *rewriter) do(op operator, args ...ast.Expr) ast.Stmt {
	return at(r.line, &ast.FuncCallStmt{Expr: r.call(op, args...)})
}

func (r *rewriter) text(s string) ast.Expr { return at(r.line, &ast.StringExpr{Value: s}) }
