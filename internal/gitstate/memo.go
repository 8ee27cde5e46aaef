package gitstate

import (
	"bytes"
	"hash/crc32"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// memo remembers, between runs, a few small answers that object ids fully
// determine and that are slow to get: a branch's history, and whatever needs a
// huge directory read. Losing it costs only time, so its failures are not errors.
type memo struct {
	mu   sync.Mutex
	file string
	// entries are key, value, key, value: the most recently added last.
	entries []string
	changed bool
	// uses counts the answers that were given or added.
	uses int
}

const (
	// bigTree is the size from which a tree is slower to read than the memo.
	bigTree = 16 << 10
	// maxAnswer and maxAnswers keep the memo itself quick to read.
	maxAnswer  = 4 << 10
	maxAnswers = 128
)

func openMemo(file string) *memo {
	m := &memo{file: file}
	data, _ := os.ReadFile(file)
	sum, body, _ := bytes.Cut(data, []byte("\n"))
	if string(sum) != checksum(body) {
		return m
	}
	for rest := string(body); rest != ""; {
		digits, after, _ := strings.Cut(rest, ":")
		n, err := strconv.Atoi(digits)
		if err != nil || n < 0 || n > len(after) {
			return &memo{file: file}
		}
		m.entries, rest = append(m.entries, after[:n]), after[n:]
	}
	return m
}

// checksum also carries the version of the answers' meaning.
func checksum(body []byte) string {
	return "1 " + strconv.FormatUint(uint64(crc32.ChecksumIEEE(body)), 16)
}

func (m *memo) get(key string) (string, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := 0; i+1 < len(m.entries); i += 2 {
		if m.entries[i] == key {
			m.uses++
			return m.entries[i+1], true
		}
	}
	return "", false
}

func (m *memo) put(key, value string) {
	if len(value) > maxAnswer {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.uses++; len(m.entries) > 0 && m.entries[len(m.entries)-2] == key {
		return
	}
	m.entries, m.changed = append(m.entries, key, value), true
	if len(m.entries) > 2*maxAnswers {
		m.entries = slices.Delete(m.entries, 0, 2)
	}
}

// recall returns the remembered answer, or works it out. It keeps one that
// took another answer to get, which saves reading the directories on the way.
func (m *memo) recall(key string, work func() (string, error)) (string, error) {
	if answer, ok := m.get(key); ok {
		return answer, nil
	}
	before := m.used()
	answer, err := work()
	if err == nil && m.used() > before {
		m.put(key, answer)
	}
	return answer, err
}

func (m *memo) used() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.uses
}

func (m *memo) save() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.changed {
		return
	}
	var body []byte
	for _, entry := range m.entries {
		body = append(append(strconv.AppendInt(body, int64(len(entry)), 10), ':'), entry...)
	}
	_ = WriteState(m.file, append([]byte(checksum(body)+"\n"), body...))
}
