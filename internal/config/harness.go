package config

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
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
		return nil, decodeError(data, err)
	}
	// Each of these rows costs a reading of the whole new file.
	for _, key := range [][2]string{{"gates", "checks"}, {"gates", "host_ci"}, {"doctor", "checks"}, {"leaves", "advisory"}} {
		if len(h.keys.table(key[0]).tables(key[1])) > maxGates {
			return nil, fmt.Errorf("%s.%s has more than %d rows", key[0], key[1], maxGates)
		}
	}
	h.Name = strings.Join(strings.Fields(take[string](h.keys.table("project"), "name")), " ")
	h.BundleRoot = path.Clean(cmp.Or(take[string](h.keys.table("paths"), "bundle_root"), "results"))
	if !fs.ValidPath(h.BundleRoot) {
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
	m.moveGates(h.keys.table("gates"))
	m.moveRoles(h.keys.table("leaves"), take[string](h.keys.table("driver"), "leaf_memory_max"))
	m.moveDoctorChecks(h.keys.table("doctor"))
	m.moveDriver(h.keys.table("driver"))
	m.Dropped = h.keys.left("")
	return m.text, m.Move, nil
}

// add appends tables if the file is still valid with them, and reports whether it did.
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

// review adds to what needs a person's look.
func (m *mover) review(format string, args ...any) {
	m.Review = append(m.Review, fmt.Sprintf(format, args...))
}

// reviewScripts names the files of a command that have to be copied.
func (m *mover) reviewScripts(what, cmd string) {
	for _, file := range NewGate("", cmd).NamedFiles() {
		if m.missing(file) {
			m.review("%s runs %s, which only the instance has; copy it here", what, file)
		}
	}
}

func (m *mover) moveDoctorChecks(old oldTable) {
	for _, row := range old.tables("checks") {
		id, cmd := take[string](row, "id"), take[string](row, "cmd")
		table := section("[[doctor.checks]]",
			ifSet("id", id),
			ifSet("cmd", cmd),
			ifSet("hint", take[string](row, "hint")),
			ifSet("required", take[bool](row, "required")),
		)
		if slices.ContainsFunc(m.have.Doctor.Checks, func(p Probe) bool { return p.ID == id }) {
			continue
		}
		m.add("doctor check "+id, table)
		m.reviewScripts("doctor check "+id, cmd)
	}
}

// moveDriver carries over what decides how much is rebuilt and how it is merged.
func (m *mover) moveDriver(old oldTable) {
	if old == nil {
		return
	}
	// An absent key gets the old tool's default: one lane, and no rebuild unasked.
	want := m.have.Driver
	want.Lanes = int(cmp.Or(take[int64](old, "lanes"), 1))
	want.AutoIterate = take[bool](old, "auto_iterate")
	want.MaxAutoIters = int(cmp.Or(take[int64](old, "max_auto_iters"), 3))
	want.WaveMode = cmp.Or(WaveMode(take[string](old, "wave_mode")), Stack)
	method, wait := take[string](old, "merge_method"), int(take[int64](old, "merge_wait_secs"))
	want.MergeMethod = cmp.Or(method, want.MergeMethod)
	want.MergeWaitSecs = cmp.Or(wait, want.MergeWaitSecs)
	if reflect.DeepEqual(m.have.Driver, want) {
		return
	}
	m.add("[driver]", section("[driver]",
		ifSet("lanes", want.Lanes),
		always("auto_iterate", want.AutoIterate),
		ifSet("max_auto_iters", want.MaxAutoIters),
		ifSet("wave_mode", want.WaveMode),
		ifSet("merge_method", method),
		ifSet("merge_wait_secs", wait),
	))
}
