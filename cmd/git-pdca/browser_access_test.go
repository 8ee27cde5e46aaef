//go:build browser

package main

import (
	"encoding/json"
	"os"
)

// audit runs axe-core's default rules: WCAG A and AA, and its best practices. It gives one line a fault.
// It leaves out skip-link, which takes the report's links, such as #fix-login, for jumps within the page.
const audit = `;axe.run({preload: false, resultTypes: ['violations'], rules: {'skip-link': {enabled: false}}})
	.then(({violations}) => violations.flatMap(rule => rule.nodes.slice(0, 5).map(node =>
		rule.id + ' at ' + node.target + ': ' + node.failureSummary.replace(/\s+/g, ' '))).join('\n') || 'none')`

// accessible fails the script if axe-core finds a fault in the page as it stands.
func (b *browser) accessible() {
	axe, err := os.ReadFile(os.Getenv("AXE_CORE"))
	if err != nil {
		b.ts.Fatalf("read $AXE_CORE, which .ci/browser installs and sets: %v", err)
	}
	// What the debugger evaluates is not subject to the page's Content-Security-Policy.
	quoted, err := json.Marshal(string(axe) + "\n" + audit)
	b.ts.Check(err)
	var got struct {
		Result struct{ Value, Description string }
	}
	b.call("Runtime.evaluate", &got, `{"expression": %s, "awaitPromise": true}`, quoted)
	if got.Result.Value != "none" {
		b.ts.Fatalf("the page is not accessible:\n%s%s", got.Result.Value, got.Result.Description)
	}
}
