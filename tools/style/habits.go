package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A habit is something that we do not write. Its text says what to write instead.
type habit string

const (
	hiddenWork   habit = "the initialiser sets nothing that is tested; make it a statement of its own"
	mixedOutcome habit = "an error and an outcome share one condition; handle the error first"
	initFunction habit = "init runs unseen; call it from main, or use a plain list"
)

type finding struct {
	place token.Position
	habit habit
}

// checkFile goes by syntax alone, so it knows an error by its name.
func checkFile(positions *token.FileSet, file *ast.File) []finding {
	var findings []finding
	report := func(node ast.Node, h habit) {
		findings = append(findings, finding{positions.Position(node.Pos()), h})
	}
	checkInitialiser := func(initialiser ast.Stmt, tests ...ast.Node) {
		if initialiser != nil && !setsAnyOf(initialiser, tests) {
			report(initialiser, hiddenWork)
		}
	}
	checkConditions := func(conditions ...ast.Expr) {
		for _, condition := range conditions {
			if mixesErrorAndOutcome(condition) {
				report(condition, mixedOutcome)
			}
		}
	}
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil && n.Name.Name == "init" {
				report(n, initFunction)
			}
		case *ast.IfStmt:
			checkInitialiser(n.Init, n.Cond)
			checkConditions(n.Cond)
		case *ast.SwitchStmt:
			checkInitialiser(n.Init, testsOf(n)...)
		case *ast.TypeSwitchStmt:
			checkInitialiser(n.Init, n.Assign)
		case *ast.CaseClause:
			checkConditions(n.List...)
		case *ast.ForStmt:
			if n.Cond != nil {
				checkConditions(n.Cond)
			}
		}
	}
	return findings
}

// testsOf returns a switch's tag and the expressions of its cases.
func testsOf(s *ast.SwitchStmt) []ast.Node {
	var tests []ast.Node
	if s.Tag != nil {
		tests = append(tests, s.Tag)
	}
	for _, clause := range s.Body.List {
		for _, test := range clause.(*ast.CaseClause).List {
			tests = append(tests, test)
		}
	}
	return tests
}

// setsAnyOf reports whether a statement assigns to something that one of the tests reads.
func setsAnyOf(statement ast.Stmt, tests []ast.Node) bool {
	var targets []ast.Expr
	switch s := statement.(type) {
	case *ast.AssignStmt:
		targets = s.Lhs
	case *ast.IncDecStmt:
		targets = []ast.Expr{s.X}
	}
	for _, target := range targets {
		if slices.ContainsFunc(tests, func(test ast.Node) bool { return reads(test, types.ExprString(target)) }) {
			return true
		}
	}
	return false
}

// reads reports whether a test holds the expression that is written as target.
func reads(test ast.Node, target string) bool {
	found := false
	ast.Inspect(test, func(node ast.Node) bool {
		if expr, ok := node.(ast.Expr); ok && types.ExprString(expr) == target {
			found = true
		}
		// The field in "a.name" is not the variable "name".
		if selector, ok := node.(*ast.SelectorExpr); ok {
			found = found || reads(selector.X, target)
			return false
		}
		return !found
	})
	return found
}

// mixesErrorAndOutcome reports whether "err != nil", anywhere in a condition,
// is an alternative to something that is not about an error.
func mixesErrorAndOutcome(condition ast.Expr) bool {
	switch e := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		return mixesErrorAndOutcome(e.X)
	case *ast.BinaryExpr:
		either := operands(e, token.LOR)
		if slices.ContainsFunc(either, isFailure) && slices.ContainsFunc(either, isOutcome) {
			return true
		}
		return mixesErrorAndOutcome(e.X) || mixesErrorAndOutcome(e.Y)
	}
	return false
}

// operands returns a, b and c for "a op b op c".
func operands(expr ast.Expr, op token.Token) []ast.Expr {
	expr = ast.Unparen(expr)
	if binary, ok := expr.(*ast.BinaryExpr); ok && binary.Op == op {
		return append(operands(binary.X, op), operands(binary.Y, op)...)
	}
	return []ast.Expr{expr}
}

// isFailure reports whether expr is "err != nil".
func isFailure(expr ast.Expr) bool {
	binary, ok := expr.(*ast.BinaryExpr)
	if !ok || binary.Op != token.NEQ {
		return false
	}
	return isError(binary.X) && types.ExprString(binary.Y) == "nil"
}

// isOutcome reports whether expr is about anything but an error.
func isOutcome(expr ast.Expr) bool {
	return !isFailure(expr)
}

// isError reports whether expr is named as errors are: err, readErr, c.Err or ctx.Err().
func isError(expr ast.Expr) bool {
	switch e := expr.(type) {
	case *ast.Ident:
		name := strings.TrimRight(e.Name, "0123456789")
		return name == "err" || strings.HasSuffix(name, "Err")
	case *ast.SelectorExpr:
		return isError(e.Sel)
	case *ast.CallExpr:
		return isError(e.Fun)
	}
	return false
}
