package wire

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

const (
	// streamedFrom is the size from which the elements of Parallelize stay on the driver, and each task reads its own.
	streamedFrom = 32 << 20
	pieceBytes   = 4 << 20
)

// streamed is the elements of a large Parallelize.
type streamed struct {
	codec *Codec
	elem  *batch.Type
	rows  batch.Slice
}

func encodeStreamed(e *Encoder, node int, rows plan.Rows) {
	e.attachments.streams.Store(strconv.Itoa(node), streamed{e.codec, rows.Type, rows.Slice})
	e.Int(rows.Len)
	// A piece is whole batches, which then fall as they do locally.
	e.Int(max(pieceBytes*rows.Len/sizeOf(rows)/batch.Rows, 1) * batch.Rows)
}

// piece encodes the rows that a key of the form "node:from:to" names.
func (a *Attachments) piece(key string) ([]byte, error) {
	node, span, _ := strings.Cut(key, ":")
	found, _ := a.streams.Load(node)
	s, known := found.(streamed)
	var from, to int
	if _, err := fmt.Sscanf(span, "%d:%d", &from, &to); err != nil || !known || from < 0 || from > to || to > s.rows.Len {
		return nil, fmt.Errorf("the stage names no shared value %s", key)
	}
	return s.codec.Encode(nil, func(e *Encoder) { e.Rows(s.elem, s.elem.Sub(s.rows, from, to)) })
}

func decodeStreamed(d *Decoder, n *plan.Node) plan.Stream {
	codec, fetch, total, step := d.codec, d.fetch, d.Int(), d.Int()
	return func(ctx context.Context, partition int, yield func(batch.Slice) error) (err error) {
		first, end := plan.Slice(uint64(total), partition, n.Partitions)
		for from := int(first); from < int(end) && err == nil; from += step {
			var encoded []byte
			encoded, err = fetch(ctx, fmt.Sprintf("%d:%d:%d", n.ID, from, min(from+step, int(end))))
			if err != nil {
				return err
			}
			var rows batch.Slice
			err = codec.Decode(ctx, encoded, nil, func(d *Decoder) { rows = d.Rows(n.Type) })
			if err == nil {
				err = yield(rows)
			}
		}
		return err
	}
}
