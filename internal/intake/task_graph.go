package intake

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// flowchart is what a Mermaid flowchart draws.
type flowchart struct {
	// labels has each node by its name. A node may have no label.
	labels map[string]string
	arrows []arrow
	// partial says that it has lines which we cannot read as arrows.
	partial bool
}

type arrow struct{ from, to string }

// readGraphs adds the dependencies that the document's flowcharts draw between its tasks. If mayReplace is set,
// one that shows every task and nothing else is the whole order. Any other only adds to the order of the list.
func (f *taskFile) readGraphs(mayReplace bool) {
	byID := map[record.TaskID]*entry{}
	for _, e := range f.entries {
		if e.ID != "" {
			byID[e.ID] = e
		}
	}
	planned := f.planned()
	for _, chart := range flowcharts(f.lines) {
		isWhole := mayReplace && !chart.partial && len(chart.arrows) > 0
		nodes, shown := map[string]*entry{}, map[*entry]bool{}
		for name, label := range chart.labels {
			e := byID[nodeNumber(name, label)]
			nodes[name], shown[e] = e, true
			isWhole = isWhole && e != nil
		}
		addArrows(chart.arrows, nodes)
		if isWhole && !slices.ContainsFunc(planned, func(e *entry) bool { return !shown[e] }) {
			for _, e := range planned {
				e.Ordered = true
			}
		}
	}
}

// addArrows makes the task at each arrow's head wait for the one at its tail. If most arrows point
// up the list, the author draws from a task to what it needs, and they are read the other way.
func addArrows(arrows []arrow, nodes map[string]*entry) {
	arrows = slices.DeleteFunc(arrows, func(a arrow) bool {
		return nodes[a.from] == nil || nodes[a.to] == nil || nodes[a.from] == nodes[a.to]
	})
	upwards := 0
	for _, a := range arrows {
		if nodes[a.to].Line < nodes[a.from].Line {
			upwards++
		}
	}
	for _, a := range arrows {
		first, then := nodes[a.from], nodes[a.to]
		if upwards*2 > len(arrows) && len(arrows) > 1 {
			first, then = then, first
		}
		if !slices.Contains(then.DependsOn, first.ID) {
			then.DependsOn = append(then.DependsOn, first.ID)
		}
	}
}

// nodeNumber returns the task that a node stands for, as T3, T2_1 and S3["3 · Store"] do, or "".
func nodeNumber(name, label string) record.TaskID {
	byName, rest := cutNumber(strings.ReplaceAll(name, "_", "."))
	if rest != "" {
		byName = ""
	}
	byLabel, last, _ := cutRange(label)
	certain, _ := cutTaskID(label)
	endsAlike := strings.HasSuffix(strings.ToLower(name), strings.ReplaceAll(string(byLabel), ".", ""))
	switch {
	case byLabel != last:
		return "" // It stands for several.
	case byLabel != "" && (certain != "" || endsAlike):
		return byLabel
	}
	return byName
}

// flowcharts reads each fenced Mermaid block that is a flowchart.
func flowcharts(lines []line) []*flowchart {
	var charts []*flowchart
	for i := range lines {
		if l := &lines[i]; !l.opens || l.kind != lineCode || words(l.text) != "mermaid" {
			continue
		}
		var chart *flowchart
		for j := i + 1; j < len(lines) && !lines[j].opens && !opensFence(strings.TrimSpace(lines[j].text)); j++ {
			text, _, _ := strings.Cut(strings.TrimSpace(lines[j].text), "%%")
			first, _, _ := strings.Cut(text, " ")
			if chart == nil && (first == "flowchart" || first == "graph") {
				chart = &flowchart{labels: map[string]string{}}
				charts = append(charts, chart)
				_, text, _ = strings.Cut(text, ";")
			}
			if chart != nil {
				chart.read(text)
			}
		}
	}
	return charts
}

// chartNode matches a node: its name, perhaps a label in quotes or not, and perhaps a class.
var chartNode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\pL\pN_]+(?:[.-][\pL\pN_]+)*)` +
		`(?:[\[({]+"([^"]*)"[\])}]+|\[+([^\]]*)\]+|\(+([^)]*)\)+|\{+([^}]*)\}+)?(?::::[\w-]+)?\s*`)
})

// chartArrow matches an arrow of any style, with its text in the middle or after it.
var chartArrow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:--|==|-\.)\s[^>]*?)?[-=.]{2,}>\s*(?:\|[^|]*\|\s*)?`)
})

// read takes in a line such as "T1[Store] & T2 --> T3 --> T4".
func (c *flowchart) read(text string) {
	first, _, _ := strings.Cut(text, " ")
	if slices.Contains(
		[]string{"subgraph", "end", "direction", "classDef", "class", "style", "linkStyle", "click"},
		first,
	) {
		return
	}
	// tails are the nodes before the last arrow, and heads those after it.
	var tails, heads []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		node, link := chartNode().FindStringSubmatch(text), chartArrow().FindString(text)
		switch {
		case node != nil && len(c.arrows) < maxDependencies:
			name := node[1]
			if label := strings.Join(node[2:], ""); label != "" || c.labels[name] == "" {
				c.labels[name] = label
			}
			for _, tail := range tails {
				c.arrows = append(c.arrows, arrow{from: tail, to: name})
			}
			heads, text = append(heads, name), text[len(node[0]):]
		case link != "":
			tails, heads, text = heads, nil, text[len(link):]
		case text[0] == '&':
			text = text[1:]
		case text[0] == ';':
			tails, heads, text = nil, nil, text[1:]
		default:
			c.partial = true
			return
		}
	}
}
