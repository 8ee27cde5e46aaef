package record

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// Digest is a SHA-256 in lower-case hex.
type Digest string

// Short is the prefix of the digest that people read and type.
func (d Digest) Short() string { return string(d[:min(len(d), 12)]) }

// ObjectID is a git object id in lower-case hex. Empty means no object.
type ObjectID string

// Short is the prefix of the id that people read.
func (o ObjectID) Short() string { return string(o[:min(len(o), 10)]) }

// Mode is a git tree entry's mode in octal. Empty means no entry.
type Mode string

// ModeFile is the mode of a regular file that is not executable.
const ModeFile Mode = "100644"

// ModeSubmodule is the mode of an entry that names a commit of another repository.
const ModeSubmodule Mode = "160000"

// Fields is the canonical encoding that digests and signatures cover: each
// field is a netstring, "<length>:<bytes>,".
type Fields []byte

// NewFields starts an encoding with the name of what it encodes.
func NewFields(domain string) Fields { return Fields(nil).Add("git-pdca/" + domain + "/1") }

// Add appends fields.
func (f Fields) Add(values ...string) Fields { return addFields(f, values) }

// AddBytes is Add without a copy of each value.
func (f Fields) AddBytes(values ...[]byte) Fields { return addFields(f, values) }

func addFields[T string | []byte](f Fields, values []T) Fields {
	for _, v := range values {
		f = strconv.AppendInt(f, int64(len(v)), 10)
		f = append(f, ':')
		f = append(f, v...)
		f = append(f, ',')
	}
	return f
}

// AddList appends a list's length and then its items.
func AddList[S ~string](f Fields, items []S) Fields {
	f = f.Add(strconv.Itoa(len(items)))
	for _, item := range items {
		f = f.Add(string(item))
	}
	return f
}

// Digest hashes the encoding.
func (f Fields) Digest() Digest {
	sum := sha256.Sum256(f)
	return Digest(hex.EncodeToString(sum[:]))
}
