package swarm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
)

// piecesInFlight is how many pieces an executor asks the driver for ahead of those that it has.
const piecesInFlight = 2 * transport.Window / pieceSize

var errDamaged = errors.New("its copy differs from the driver's")

// download is the state of one fetch.
type download struct {
	content        *protocol.Content
	size, received int64
	yield          func(piece []byte, size int64) error
	yieldErr       error
}

// fetch passes the pieces of content to yield, in order, with the size of the whole. Empty content has one empty piece.
func (c *Copies) fetch(ctx context.Context, content *protocol.Content, yield func([]byte, int64) error) error {
	found, err := c.Ask(&protocol.Request{Call: &protocol.Request_FindContent{FindContent: content}}, nil)(ctx)
	if err != nil {
		return err
	}
	d := &download{content: content, size: found.Number, yield: yield}
	if len(found.Texts) == 0 {
		_ = d.accept(found.Payload) // The download keeps the error.
	} else {
		peer := &protocol.Place{ExecutorId: found.Texts[0], Address: found.Texts[1]}
		if err := c.readFromPeer(ctx, d, peer, found.Payload); err != nil && d.yieldErr == nil && ctx.Err() == nil {
			c.Log.Infof("reading %s from the driver, since executor %s cannot give it: %v",
				nameOf(content), peer.ExecutorId, err)
		}
	}
	return c.readFromDriver(ctx, d)
}

func (d *download) accept(piece []byte) error {
	d.received += int64(len(piece))
	d.yieldErr = d.yield(piece, d.size)
	return d.yieldErr
}

func (c *Copies) readFromPeer(ctx context.Context, d *download, peer *protocol.Place, hashes []byte) error {
	err := c.ReadPeer(ctx, peer, nameOf(d.content), func(piece []byte) error {
		hash := sha256.Sum256(piece)
		var matches bool
		if hashes, matches = bytes.CutPrefix(hashes, hash[:]); !matches {
			return errDamaged
		}
		return d.accept(piece)
	})
	if err == nil && d.received < d.size {
		return io.ErrUnexpectedEOF
	}
	return err
}

// readFromDriver reads whatever the download still lacks.
func (c *Copies) readFromDriver(ctx context.Context, d *download) error {
	var asked []transport.Pending
	for next := d.received; d.received < d.size && d.yieldErr == nil; asked = asked[1:] {
		for ; next < d.size && len(asked) < piecesInFlight; next += pieceSize {
			asked = append(asked, c.Ask(&protocol.Request{Call: &protocol.Request_ReadContent{
				ReadContent: &protocol.ReadContent{Content: d.content, Offset: next},
			}}, nil))
		}
		reply, err := asked[0](ctx)
		if err != nil {
			return err
		}
		if int64(len(reply.Payload)) != min(d.size-d.received, pieceSize) {
			return errors.New("it changed while it was being read")
		}
		_ = d.accept(reply.Payload) // The download keeps the error.
	}
	return d.yieldErr
}
