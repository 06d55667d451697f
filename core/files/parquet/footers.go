package parquet

import (
	"bytes"
	"sync/atomic"
	"weak"

	"github.com/ferro/ferro/core/files/parquet/meta"
)

// Every task of a file reads its footer, and a larger file has both more tasks and a longer footer. So the latest long
// footer is kept, until the garbage collector finds that no file uses it.
// It is known by its bytes, so it is never stale.
var latestFooter atomic.Pointer[weak.Pointer[footer]]

// minSharedFooter keeps the footers of small files from displacing one that is worth keeping.
const minSharedFooter = 16 << 10

// footer may be shared by several Files, so it must not be changed.
type footer struct {
	*meta.Footer
	encoded []byte
}

func decodeFooter(encoded []byte) (*footer, error) {
	if latest := latestFooter.Load(); latest != nil {
		if known := latest.Value(); known != nil && bytes.Equal(known.encoded, encoded) {
			return known, nil
		}
	}
	decoded, err := meta.DecodeFooter(encoded)
	made := &footer{decoded, encoded}
	if err == nil && len(encoded) >= minSharedFooter {
		latestFooter.Store(new(weak.Make(made)))
	}
	return made, err
}
