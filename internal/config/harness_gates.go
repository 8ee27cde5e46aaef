package config

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// oldGate is a row of the old tool's [[gates.checks]] or host_ci.
type oldGate struct {
	id, label, tier, cmd string
	gating, atPublish    bool
	timeoutSecs          int
	// targeted says that it ran only for some targets.
	targeted bool
}

// moveGates carries over the checks, and then the host's CI commands as gates that always count.
func (m *mover) moveGates(old oldTable) {
	runner, timeoutSecs := take[string](old, "runner"), take[int64](old, "default_timeout_secs")
	for _, row := range old.tables("checks") {
		m.moveGate(readOldGate(row, runner, timeoutSecs))
	}
	for i, row := range old.tables("host_ci") {
		g := readOldGate(row, runner, timeoutSecs)
		g.id = cmp.Or(g.id, "host-ci-"+strconv.Itoa(i))
		g.tier = cmp.Or(g.tier, "T4")
		g.gating = true
		m.moveGate(g)
	}
}

// readOldGate reads a row. One with a subcmd in place of a cmd is run by runner.
func readOldGate(row oldTable, runner string, defaultTimeoutSecs int64) oldGate {
	g := oldGate{
		id:          record.AsName(take[string](row, "id")),
		label:       strings.Join(strings.Fields(take[string](row, "label")), " "),
		tier:        take[string](row, "tier"),
		cmd:         take[string](row, "cmd"),
		gating:      row["gating"] != false,
		timeoutSecs: int(max(0, cmp.Or(take[int64](row, "timeout_secs"), defaultTimeoutSecs))),
		targeted:    len(row.words("target")) > 0,
	}
	delete(row, "gating")
	subcmd := take[string](row, "subcmd")
	if g.cmd == "" && subcmd != "" && runner != "" {
		g.cmd = runner + " " + subcmd
	}
	// Only a T4 gate ran at publish: if it said so, or else if its scope was the bundle.
	atPublish := row["scope"] == "bundle"
	if _, set := row["at_publish"]; set {
		atPublish = take[bool](row, "at_publish")
	}
	g.atPublish = atPublish && g.tier == "T4"
	return g
}

func (m *mover) moveGate(g oldGate) {
	what := "gate " + g.id
	if i := slices.Index(GateIDs(m.have.Gates.Checks), record.GateID(g.id)); i >= 0 {
		if m.have.Gates.Checks[i].Cmd == g.cmd {
			m.reviewScripts(what, g.cmd)
		} else {
			m.review("%s was not added: %s has another gate of that name", what, record.FileConfig)
		}
		return
	}
	if !m.add(what, g.table()) {
		return
	}
	m.reviewScripts(what, g.cmd)
	if g.targeted {
		m.review("%s ran only for some targets, and now runs for every change", what)
	}
}

// table writes the gate for pdca.toml.
func (g oldGate) table() string {
	header := "[[gates.checks]]"
	if g.label != "" {
		header = "# " + g.label + "\n" + header
	}
	return section(header,
		ifSet("id", g.id),
		ifSet("cmd", g.cmd),
		ifSet("tier", g.tier),
		always("gating", g.gating),
		ifSet("timeout_secs", g.timeoutSecs),
		ifSet("at_publish", g.atPublish),
	)
}
