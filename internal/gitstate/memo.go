package gitstate

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
)

// memo remembers, between runs, small answers that object ids fully determine
// and that are slow to get: a branch's history, and whatever needs a huge
// directory read. Losing it costs only time, so its failures are not errors.
type memo struct {
	mu   sync.Mutex
	file string
	// room is how many answers are saved: those used last.
	room    int
	answers map[string]answer
	changed bool
	// uses counts the answers that were loaded, given or added.
	uses int
}

type answer struct {
	text string
	used int
}

const (
	// bigTree is the size from which a tree is slower to read than the memo.
	bigTree = 16 << 10
	// These keep the memo itself quick to read.
	maxAnswer  = 4 << 10
	roomForOne = 128
	roomForAll = 8192
)

func openMemo(file string) *memo {
	m := &memo{file: file, room: roomForOne, answers: make(map[string]answer, roomForOne)}
	m.load()
	return m
}

// ExpectMany tells the Repo that many loops will be read. What it learns of
// them is remembered apart, so that it neither slows nor crowds out the answers
// about the loop in hand.
func (r *Repo) ExpectMany() {
	m := r.memo
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.room != roomForAll {
		m.write()
		m.file, m.room = m.file+"-all", roomForAll
		m.load()
	}
}

func (m *memo) load() {
	data, _ := os.ReadFile(m.file)
	sum, body, _ := bytes.Cut(data, []byte("\n"))
	if string(sum) != checksum(body) {
		return
	}
	for rest := string(body); rest != ""; {
		var pair [2]string
		for i := range pair {
			digits, after, _ := strings.Cut(rest, ":")
			n, err := strconv.Atoi(digits)
			if err != nil || n < 0 || n > len(after) {
				return
			}
			pair[i], rest = after[:n], after[n:]
		}
		m.use(pair[0], pair[1])
	}
}

// checksum also carries the version of the answers' meaning.
func checksum(body []byte) string {
	return "1 " + strconv.FormatUint(uint64(crc32.ChecksumIEEE(body)), 16)
}

func (m *memo) use(key, text string) {
	m.uses++
	m.answers[key] = answer{text, m.uses}
}

func (m *memo) get(key string) (string, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	known, ok := m.answers[key]
	if ok {
		m.use(key, known.text)
	}
	return known.text, ok
}

func (m *memo) put(key, text string) {
	if len(text) > maxAnswer {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.answers[key]; !known {
		m.changed = true
	}
	if m.use(key, text); len(m.answers) > 2*m.room {
		m.trim()
	}
}

// trim forgets what there is no room for, and returns the other keys, the last used last.
func (m *memo) trim() []string {
	keys := slices.SortedFunc(maps.Keys(m.answers), func(a, b string) int { return cmp.Compare(m.answers[a].used, m.answers[b].used) })
	excess := max(len(keys)-m.room, 0)
	for _, key := range keys[:excess] {
		delete(m.answers, key)
	}
	return keys[excess:]
}

// recall returns the remembered answer, or works it out. It keeps one that
// took another answer to get, which saves reading the directories on the way.
func (m *memo) recall(key string, work func() (string, error)) (string, error) {
	if text, ok := m.get(key); ok {
		return text, nil
	}
	before := m.used()
	text, err := work()
	if err == nil && m.used() > before {
		m.put(key, text)
	}
	return text, err
}

func (m *memo) used() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.uses
}

func (m *memo) save() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.write()
}

func (m *memo) write() {
	if !m.changed {
		return
	}
	var body []byte
	for _, key := range m.trim() {
		for _, text := range []string{key, m.answers[key].text} {
			body = append(append(strconv.AppendInt(body, int64(len(text)), 10), ':'), text...)
		}
	}
	m.changed = false
	// Some file systems make us wait for the disk if a file replaces another.
	_ = os.Remove(m.file)
	_ = atomicfile.WritePrivate(m.file, append([]byte(checksum(body)+"\n"), body...))
}
