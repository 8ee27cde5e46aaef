package actiontest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"regexp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
)

// value is what a workflow's expression gives: a string's text, or the JSON of anything else.
type value string

// falsy stands for null, false and the empty string.
const falsy value = ""

func truth(holds bool) value {
	if holds {
		return "true"
	}
	return falsy
}

var placeholder = regexp.MustCompile(`\$\{\{.*?\}\}`)

// expand fills in each ${{ expression }} of a text.
func expand(text string, event githubtest.Event) (string, error) {
	var errs []error
	filled := placeholder.ReplaceAllStringFunc(text, func(match string) string {
		v, err := evaluate(strings.Trim(match, "${}"), event)
		errs = append(errs, err)
		return string(v)
	})
	return filled, errors.Join(errs...)
}

// evaluate computes as much of GitHub's expression language as our workflows use.
// But for its quotes and the word "type", that part is also Go.
func evaluate(expression string, event githubtest.Event) (value, error) {
	tree, err := parser.ParseExpr(strings.NewReplacer("'", `"`, "\n", " ", ".type", ".type_").Replace(expression))
	if err != nil {
		return falsy, fmt.Errorf("read %q: %w", expression, err)
	}
	scope := fmt.Sprintf(`{"github": {"event_name": %q, "event": %s}}`, event.Name, event.Payload)
	return value(scope).compute(tree)
}

// compute evaluates an expression whose names are members of scope.
func (scope value) compute(expr ast.Expr) (value, error) {
	switch e := expr.(type) {
	case *ast.BasicLit:
		return value(strings.Trim(e.Value, `"`)), nil
	case *ast.Ident:
		return scope.member(e.Name), nil
	case *ast.ParenExpr:
		return scope.compute(e.X)
	case *ast.SelectorExpr:
		outer, err := scope.compute(e.X)
		return outer.member(strings.TrimSuffix(e.Sel.Name, "_")), err
	case *ast.UnaryExpr:
		operand, err := scope.compute(e.X)
		return truth(operand == falsy), err
	case *ast.BinaryExpr:
		return scope.apply(e.Op.String(), e.X, e.Y)
	case *ast.CallExpr:
		return scope.apply(types.ExprString(e.Fun), e.Args[0], e.Args[1])
	}
	return falsy, fmt.Errorf("cannot evaluate %s", types.ExprString(expr))
}

// apply applies an operator or a function to two operands. Comparisons ignore letter case.
func (scope value) apply(operator string, left, right ast.Expr) (value, error) {
	a, leftErr := scope.compute(left)
	b, rightErr := scope.compute(right)
	err := errors.Join(leftErr, rightErr)
	x, y := strings.ToLower(string(a)), strings.ToLower(string(b))
	switch operator {
	case "||":
		return cmp.Or(a, b), err
	case "&&":
		if a == falsy {
			return a, err
		}
		return b, err
	case "==":
		return truth(x == y), err
	case "!=":
		return truth(x != y), err
	case "startsWith":
		return truth(strings.HasPrefix(x, y)), err
	case "contains":
		return truth(strings.Contains(x, y)), err
	}
	return falsy, fmt.Errorf("cannot evaluate %s", operator)
}

func (scope value) member(name string) value {
	var members map[string]json.RawMessage
	if json.Unmarshal([]byte(scope), &members) != nil {
		return falsy // What is no object has no members.
	}
	var text string
	if raw := members[name]; json.Unmarshal(raw, &text) != nil && string(raw) != "false" {
		return value(raw)
	}
	return value(text)
}
