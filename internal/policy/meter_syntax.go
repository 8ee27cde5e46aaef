package policy

import (
	"reflect"
	"slices"

	"go.starlark.net/syntax"
)

// addMeters rewrites the syntax tree under v, children first. It uses
// reflection because syntax.Walk can visit a node but not replace it.
func addMeters(v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			addMeters(v.Index(i))
		}
	case reflect.Interface, reflect.Pointer:
		node, ok := v.Interface().(syntax.Node)
		if !ok || v.IsNil() {
			return
		}
		for _, field := range reflect.ValueOf(node).Elem().Fields() {
			if field.CanSet() {
				addMeters(field)
			}
		}
		if with := metered(node); with != nil {
			v.Set(reflect.ValueOf(with))
		}
	}
}

// metered changes a node in place, or returns one to stand for it.
func metered(node syntax.Node) syntax.Expr {
	call := func(name string, at syntax.Position, args ...syntax.Expr) syntax.Expr {
		return &syntax.CallExpr{Fn: &syntax.Ident{Name: name, NamePos: at}, Lparen: at, Args: args, Rparen: at}
	}
	literal := func(op syntax.Token) syntax.Expr { return &syntax.Literal{Token: syntax.INT, Value: int64(op)} }
	switch n := node.(type) {
	case *syntax.CallExpr:
		return call(meterCall, n.Lparen, slices.Insert(n.Args, 0, n.Fn)...)
	case *syntax.SliceExpr:
		return call(meterValue, n.Lbrack, n)
	case *syntax.UnaryExpr:
		// As a parameter, *args must stay a name.
		if _, isName := n.X.(*syntax.Ident); n.Op == syntax.STAR && n.X != nil && !isName {
			n.X = call(meterValue, n.OpPos, n.X)
		}
	case *syntax.BinaryExpr:
		// These are the arithmetic and bitwise operators.
		if syntax.PLUS <= n.Op && n.Op <= syntax.GTGT {
			return call(meterBinary, n.OpPos, literal(n.Op), n.X, n.Y)
		}
	case *syntax.AssignStmt:
		if n.Op == syntax.EQ {
			break
		}
		// The target is read twice, unless that would repeat a call.
		if hasCall(n.LHS) {
			n.RHS = call(meterValue, n.OpPos, n.RHS)
		} else {
			op := n.Op - syntax.PLUS_EQ + syntax.PLUS // "+" for "+=", and so on.
			n.RHS = call(meterAssign, n.OpPos, literal(op), n.LHS, n.RHS)
		}
	}
	return nil
}

func hasCall(expr syntax.Expr) bool {
	found := false
	syntax.Walk(expr, func(part syntax.Node) bool {
		if _, isCall := part.(*syntax.CallExpr); isCall {
			found = true
		}
		return true
	})
	return found
}
