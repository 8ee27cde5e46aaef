package report

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// packed is gzipped JSON. The page unpacks it when it is needed.
type packed []byte

// zippers are used again, since each takes a megabyte and a page may need hundreds of packs.
var zippers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func pack[T any](value T) (packed, error) {
	var data bytes.Buffer
	zip := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zip)
	zip.Reset(&data)
	enc := json.NewEncoder(zip)
	enc.SetEscapeHTML(false)
	if err := errors.Join(enc.Encode(value), zip.Close()); err != nil {
		return nil, fmt.Errorf("compress the page's data: %w", err)
	}
	return data.Bytes(), nil
}

// size is the number of bytes that p takes in the page.
func (p packed) size() int { return base64.StdEncoding.EncodedLen(len(p)) }

// packLoops moves the loops' summaries into batches, and packs all but the first loops.
func (r *Report) packLoops() error {
	const batchSize, unpacked = 100, 200
	r.Summaries = make([]packed, (len(r.Loops)+batchSize-1)/batchSize)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n := range r.Summaries {
		some := first(r.Loops[n*batchSize:], batchSize)
		fragments := make([]string, len(some))
		for i, loop := range some {
			fragments[i], loop.HTML, loop.Summary, loop.view = loop.HTML, "", [2]int{n, i}, nil
		}
		group.Go(func() (err error) { r.Summaries[n], err = pack(fragments); return err })
	}
	r.First = append([]*Loop{}, first(r.Loops, unpacked)...)
	if len(r.Loops) > unpacked {
		group.Go(func() (err error) { r.Rest, err = pack(r.Loops[unpacked:]); return err })
	}
	return group.Wait()
}
