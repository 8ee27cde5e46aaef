package config

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Harness is the pdca.toml of a pdca-harness instance.
type Harness struct {
	Name, BundleRoot string
	keys             oldTable
}

// Move says what became of a Harness.
type Move struct {
	// Added lists the gates, roles and tables that pdca.toml gained.
	Added []string `json:"added,omitempty"`
	// Review lists what needs a person's look.
	Review []string `json:"review,omitempty"`
	// Dropped lists the keys that were not carried over.
	Dropped []string `json:"dropped,omitempty"`
}

// oldTable loses each key as it is carried over, so what is left has no
// counterpart. The old tool took any key, so no struct can hold its file.
type oldTable map[string]any

func take[T any](t oldTable, key string) T {
	value, ok := t[key].(T)
	if ok {
		delete(t, key)
	}
	return value
}

func (t oldTable) table(key string) oldTable {
	table, _ := t[key].(map[string]any)
	return table
}

func (t oldTable) tables(key string) []oldTable {
	list, _ := t[key].([]any)
	var tables []oldTable
	for i, item := range list {
		// A bare string is a row with only a command.
		if cmd, ok := item.(string); ok {
			list[i] = map[string]any{"cmd": cmd}
		}
		if table, ok := list[i].(map[string]any); ok {
			tables = append(tables, table)
		}
	}
	return tables
}

// words takes a string or a list of them.
func (t oldTable) words(key string) []string {
	if word := take[string](t, key); word != "" {
		return []string{word}
	}
	var words []string
	for _, word := range take[[]any](t, key) {
		words = append(words, fmt.Sprint(word))
	}
	return words
}

// left lists the keys that remain.
func (t oldTable) left(prefix string) []string {
	var keys []string
	prefix = fmt.Sprintf("%.200s", prefix) // Every key below repeats it.
	for key, value := range t {
		list, _ := value.([]any)
		switch {
		case t.table(key) != nil:
			keys = append(keys, t.table(key).left(prefix+key+".")...)
		case slices.ContainsFunc(list, func(item any) bool { _, ok := item.(map[string]any); return ok }):
			for _, row := range t.tables(key) {
				keys = append(keys, row.left(prefix+key+".")...)
			}
		case list == nil || len(list) > 0:
			keys = append(keys, prefix+key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// ParseHarness reads a pdca-harness pdca.toml, which may be empty.
func ParseHarness(data []byte) (*Harness, error) {
	data, err := plainText(data)
	if err != nil {
		return nil, err
	}
	if err := checkKeys(data, func([]string) string { return "" }); err != nil {
		return nil, err
	}
	h := &Harness{}
	if err := toml.Unmarshal(data, &h.keys); err != nil {
		return nil, explain(data, err)
	}
	// Each of these rows costs a reading of the whole new file.
	for _, key := range [][2]string{{"gates", "checks"}, {"gates", "host_ci"}, {"doctor", "checks"}, {"leaves", "advisory"}} {
		if len(h.keys.table(key[0]).tables(key[1])) > maxGates {
			return nil, fmt.Errorf("%s.%s has more than %d rows", key[0], key[1], maxGates)
		}
	}
	h.Name = strings.Join(strings.Fields(take[string](h.keys.table("project"), "name")), " ")
	if h.BundleRoot = path.Clean(cmp.Or(take[string](h.keys.table("paths"), "bundle_root"), "results")); !fs.ValidPath(h.BundleRoot) {
		return nil, fmt.Errorf("paths.bundle_root %q lies outside the instance", h.BundleRoot)
	}
	return h, nil
}

// mover adds tables to a pdca.toml one at a time, so that one which is refused costs no other.
type mover struct {
	Move
	text []byte
	have *Config
	// missing reports a file that the instance has and this repository lacks.
	missing func(file string) bool
}

// MoveTo returns ours with the instance's gates, roles, doctor checks and
// driver settings appended. What ours already sets stays as it is.
func (h *Harness) MoveTo(ours []byte, missing func(file string) bool) ([]byte, Move, error) {
	have, err := Parse(ours)
	if err != nil {
		return nil, Move{}, err
	}
	m := &mover{text: ours, have: have, missing: missing}
	m.gates(h.keys.table("gates"))
	m.roles(h.keys.table("leaves"), take[string](h.keys.table("driver"), "leaf_memory_max"))
	for _, row := range h.keys.table("doctor").tables("checks") {
		probe := Probe{ID: take[string](row, "id"), Cmd: take[string](row, "cmd"), Hint: take[string](row, "hint"), Required: take[bool](row, "required")}
		if !slices.ContainsFunc(m.have.Doctor.Checks, func(p Probe) bool { return p.ID == probe.ID }) {
			m.add("doctor check "+probe.ID, section("[[doctor.checks]]",
				ifSet("id", probe.ID), ifSet("cmd", probe.Cmd), ifSet("hint", probe.Hint), ifSet("required", probe.Required)))
			m.scripts("doctor check "+probe.ID, probe.Cmd)
		}
	}
	m.driver(h.keys.table("driver"))
	m.Dropped = h.keys.left("")
	return m.text, m.Move, nil
}

// section writes a table.
func section(header string, keys ...string) string {
	return "\n" + header + "\n" + strings.Join(keys, "")
}

// setting is what a key of pdca.toml can hold. All of these encode.
type setting interface {
	~string | int | bool | []string | Condition
}

// always writes the line of a key.
func always[T setting](key string, value T) string {
	var line strings.Builder
	_ = toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]T{key: value})
	return line.String()
}

// ifSet is always, but writes nothing for a zero value.
func ifSet[T setting](key string, value T) string {
	if reflect.ValueOf(value).IsZero() {
		return ""
	}
	return always(key, value)
}

// add reports whether the tables were taken.
func (m *mover) add(what, tables string) bool {
	text := slices.Clone(m.text)
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	text = append(text, tables...)
	have, err := Parse(text)
	if err != nil {
		// The line is one of a file that was never written.
		_, why, _ := strings.Cut(err.Error(), ": ")
		m.review("%s was not added: %s", what, cmp.Or(why, err.Error()))
		return false
	}
	m.text, m.have, m.Added = text, have, append(m.Added, what)
	return true
}

func (m *mover) review(format string, args ...any) {
	m.Review = append(m.Review, fmt.Sprintf(format, args...))
}

// scripts names the files of a command that have to be copied.
func (m *mover) scripts(what, cmd string) {
	for _, file := range NewGate("", cmd).NamedFiles() {
		if m.missing(file) {
			m.review("%s runs %s, which only the instance has; copy it here", what, file)
		}
	}
}

// driver carries over what decides how much is rebuilt and how it is merged.
func (m *mover) driver(old oldTable) {
	if old == nil {
		return
	}
	// The old default was not to rebuild unasked.
	have, want := m.have.Driver, m.have.Driver
	want.Lanes, want.AutoIterate = int(cmp.Or(take[int64](old, "lanes"), 1)), take[bool](old, "auto_iterate")
	want.MaxAutoIters, want.WaveMode = int(cmp.Or(take[int64](old, "max_auto_iters"), 3)), cmp.Or(WaveMode(take[string](old, "wave_mode")), Stack)
	method, wait := take[string](old, "merge_method"), int(take[int64](old, "merge_wait_secs"))
	want.MergeMethod, want.MergeWaitSecs = cmp.Or(method, have.MergeMethod), cmp.Or(wait, have.MergeWaitSecs)
	if !reflect.DeepEqual(have, want) {
		m.add("[driver]", section("[driver]", ifSet("lanes", want.Lanes), always("auto_iterate", want.AutoIterate), ifSet("max_auto_iters", want.MaxAutoIters),
			ifSet("wave_mode", want.WaveMode), ifSet("merge_method", method), ifSet("merge_wait_secs", wait)))
	}
}

func (m *mover) gates(old oldTable) {
	runner, timeout := take[string](old, "runner"), take[int64](old, "default_timeout_secs")
	checks := old.tables("checks")
	for i, row := range slices.Concat(checks, old.tables("host_ci")) {
		id, tier, cmd := record.AsName(take[string](row, "id")), take[string](row, "tier"), take[string](row, "cmd")
		if sub := take[string](row, "subcmd"); cmd == "" && sub != "" && runner != "" {
			cmd = runner + " " + sub
		}
		gating, atPublish := row["gating"] != false, tier == "T4" && row["scope"] == "bundle"
		if _, set := row["at_publish"]; set {
			atPublish = take[bool](row, "at_publish") && tier == "T4"
		}
		delete(row, "gating")
		if i >= len(checks) {
			id, tier, gating = cmp.Or(id, "host-ci-"+strconv.Itoa(i-len(checks))), cmp.Or(tier, "T4"), true
		}
		limit := int(max(0, cmp.Or(take[int64](row, "timeout_secs"), timeout)))
		header := "[[gates.checks]]"
		if label := strings.Join(strings.Fields(take[string](row, "label")), " "); label != "" {
			header = "# " + label + "\n" + header
		}
		table := section(header, ifSet("id", id), ifSet("cmd", cmd), ifSet("tier", tier), always("gating", gating), ifSet("timeout_secs", limit), ifSet("at_publish", atPublish))
		targeted := len(row.words("target")) > 0
		switch at := slices.Index(GateIDs(m.have.Gates.Checks), record.GateID(id)); {
		case at >= 0 && m.have.Gates.Checks[at].Cmd != cmd:
			m.review("gate %s was not added: %s has another gate of that name", id, record.FileConfig)
		case at >= 0:
			m.scripts("gate "+id, cmd)
		case m.add("gate "+id, table):
			if m.scripts("gate "+id, cmd); targeted {
				m.review("gate %s ran only for some targets, and now runs for every change", id)
			}
		}
	}
}
