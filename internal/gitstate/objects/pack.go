package objects

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing/hash"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
)

// unpackLimit is git's own default for the objects of a fetch: this many are kept as a pack.
const unpackLimit = 100

// write stores objects with one git process.
func write(ctx context.Context, git gitcmd.Git, all []rawObject) error {
	if len(all) == 0 {
		return nil
	}
	// Git compresses each object itself as it unpacks it.
	level, args := zlib.NoCompression, []string{"unpack-objects", "-q"}
	if len(all) >= unpackLimit {
		level, args = zlib.DefaultCompression, []string{"index-pack", "--stdin"}
	}
	data, err := pack(all, level)
	if err != nil {
		return fmt.Errorf("pack objects: %w", err)
	}
	return git.Write(ctx, data, args...)
}

// pack lays out objects as gitformat-pack(5) says, with no deltas. go-git's encoder always compresses.
func pack(all []rawObject, level int) ([]byte, error) {
	const signatureAndVersion = "PACK\x00\x00\x00\x02"
	out := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte(signatureAndVersion), uint32(len(all))))
	deflate, err := zlib.NewWriterLevel(out, level)
	if err != nil {
		return nil, err
	}
	for _, obj := range all {
		out.Write(entryHeader(obj))
		deflate.Reset(out)
		_, _ = deflate.Write(obj.data) // Close returns the same error.
		if err := deflate.Close(); err != nil {
			return nil, err
		}
	}
	sum := hash.New(hash.CryptoType)
	sum.Write(out.Bytes())
	return sum.Sum(out.Bytes()), nil
}

// entryHeader is a varint of the object's size, with its kind between the size's lowest four bits and the rest.
func entryHeader(obj rawObject) []byte {
	size := uint64(len(obj.data))
	return binary.AppendUvarint(nil, size>>4<<7|uint64(obj.kind)<<4|size&0xf)
}
