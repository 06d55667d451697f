package blocks

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/storage"
	"github.com/ferro/ferro/core/wire"
)

var errGone = status.Error(codes.NotFound, "it is no longer there")

// FetchBlock implements the gRPC service.
func (s *Server) FetchBlock(request *protocol.BlockRequest, stream chunkStream) (err error) {
	if request.Session != s.Session {
		return ErrOtherApplication
	}
	var reader *storage.Reader
	block := request.Block
	if block.GetCached() != nil {
		reader = s.Env.Store.OpenCached(CacheID(block.Cached))
	} else {
		reader = s.Env.Outputs.Open(int(block.GetShuffleId()), block.GetTaskId())
	}
	if reader == nil {
		return errGone
	}
	defer reader.Close()
	if block.GetCached() != nil {
		err = s.sendHeader(reader, stream)
	}
	if err == nil {
		err = reader.EachEncoded(func(part int, data []byte, rows int) error { return send(stream, part, data, rows) })
	}
	if err != nil {
		return err
	}
	return stream.Send(&protocol.Chunk{End: true})
}

func (s *Server) sendHeader(reader *storage.Reader, stream chunkStream) error {
	var header wire.CacheHeader
	header.Type, header.Level = reader.Kind()
	header.Note, _ = reader.Note().(compute.CacheNote)
	encoded, err := s.Codec.Encode(nil, func(e *wire.Encoder) { e.CacheHeader(header) })
	if err != nil {
		return err
	}
	return send(stream, 0, encoded, 1)
}

// Copy fetches another executor's block and stores it here. The copy has the same chunks, so a reader can switch to it
// half way through.
func (c *Client) Copy(ctx context.Context, from *protocol.Place, block *protocol.Block) error {
	p := c.peer(from.ExecutorId)
	d := c.start(ctx, p, from.Address,
		func(ctx context.Context, client protocol.ExecutorClient) (grpc.ServerStreamingClient[protocol.Chunk], error) {
			return client.FetchBlock(ctx, &protocol.BlockRequest{Session: c.local.Session, Block: block})
		})
	defer d.close()
	next := func() (*protocol.Chunk, error) {
		chunk, err := d.next()
		if err != nil {
			p.noteFailure(d, err)
		}
		return chunk, err
	}
	if block.Cached != nil {
		return c.copyCached(ctx, CacheID(block.Cached), next)
	}
	writer := c.local.Env.Store.NewWriter(nil, 0) // map output is only ever read as bytes
	if err := fill(writer, next); err != nil {
		writer.Block.Remove()
		return err
	}
	c.local.Env.Outputs.Keep(int(block.ShuffleId), block.TaskId, writer.Block)
	return nil
}

func (c *Client) copyCached(ctx context.Context, id storage.CacheID, next func() (*protocol.Chunk, error)) error {
	first, err := next()
	if err != nil {
		return err
	}
	var header wire.CacheHeader
	if err := c.local.Codec.Decode(ctx, first.Data, nil, func(d *wire.Decoder) { header = d.CacheHeader() }); err != nil {
		return err
	}
	present, claim, err := c.local.Env.Store.Cached(ctx, id, header.Type, header.Level)
	if present != nil {
		present.Close()
	}
	if claim == nil {
		return err
	}
	defer claim.Release()
	if err := fill(claim.Writer, next); err != nil {
		return err
	}
	claim.Block.Note = header.Note
	claim.Keep()
	return nil
}

func fill(writer *storage.Writer, next func() (*protocol.Chunk, error)) error {
	for {
		chunk, err := next()
		if err != nil {
			return err
		}
		if chunk.End {
			return writer.Seal()
		}
		if err := writer.WriteChunk(int(chunk.Part), chunk.Data, int(chunk.Rows)); err != nil {
			return err
		}
	}
}
