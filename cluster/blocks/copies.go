package blocks

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ferro/ferro/cluster/protocol"
)

// This file carries the pieces of package swarm over the connections that executors already have to each other.

// FetchCopy implements the gRPC service.
func (s *Server) FetchCopy(request *protocol.CopyRequest, stream chunkStream) error {
	if request.Session != s.Session {
		return ErrOtherApplication
	}
	err := s.Copies.Serve(stream.Context(), request.Name, func(piece []byte) error { return send(stream, 0, piece, 1) })
	if err != nil { // Any other code would make the reader drop its connection.
		return status.Error(codes.NotFound, protocol.Text(err.Error()))
	}
	return stream.Send(&protocol.Chunk{End: true})
}

// ReadCopy passes to yield each piece of another executor's copy.
func (c *Client) ReadCopy(ctx context.Context, from *protocol.Place, name string, yield func([]byte) error) error {
	p := c.peer(from.ExecutorId)
	d := c.start(ctx, p, from.Address,
		func(ctx context.Context, client protocol.ExecutorClient) (grpc.ServerStreamingClient[protocol.Chunk], error) {
			return client.FetchCopy(ctx, &protocol.CopyRequest{Session: c.local.Session, Name: name})
		})
	defer d.close()
	for {
		chunk, err := d.next()
		if err != nil {
			p.noteFailure(d, err)
			return err
		}
		if chunk.End {
			return nil
		}
		if err := yield(chunk.Data); err != nil {
			return err
		}
	}
}
