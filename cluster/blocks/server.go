package blocks

import (
	"errors"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/swarm"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/shuffle"
	"github.com/ferro/ferro/core/storage"
	"github.com/ferro/ferro/core/wire"
)

// Server gives out the blocks of one executor.
type Server struct {
	Session string
	Env     *compute.Env
	Codec   *wire.Codec
	Copies  *swarm.Copies
}

type chunkStream = grpc.ServerStreamingServer[protocol.Chunk]

// ErrOtherApplication answers a request that was meant for an executor which used to have this address.
var ErrOtherApplication = status.Error(codes.NotFound, "another application's executor has its address now")

// FetchShuffle implements the gRPC service.
func (s *Server) FetchShuffle(request *protocol.ShuffleRequest, stream chunkStream) error {
	if request.Session != s.Session {
		return ErrOtherApplication
	}
	if len(request.Parts) != len(request.TaskIds) {
		return status.Error(codes.InvalidArgument, "the request does not name a part for each output")
	}
	sender := &outputSender{stream: stream}
	wanted := shuffle.Request{ShuffleID: int(request.ShuffleId), Source: &executor.MapStatus{}}
	for i, taskID := range request.TaskIds {
		wanted.Source.TaskID, wanted.Part = taskID, int(request.Parts[i])
		err := s.Env.Outputs.Fetch(stream.Context(), wanted, sender.sendChunk)
		if err == nil {
			err = sender.endOutput()
		}
		if err == nil {
			continue
		}
		// The reducer blames the first output that it lacks, so it must get all those before this one.
		_ = sender.flush()
		if missing, ok := errors.AsType[*executor.FetchError](err); ok {
			return status.Error(codes.NotFound, missing.Cause.Error())
		}
		return err
	}
	return sender.flush()
}

// FetchCached implements the gRPC service.
func (s *Server) FetchCached(request *protocol.CacheRequest, stream chunkStream) error {
	if request.Session != s.Session {
		return ErrOtherApplication
	}
	reader := s.Env.Store.OpenCached(CacheID(request.Id))
	if reader == nil {
		return errGone
	}
	defer reader.Close()
	for cursor, rows := reader.Cursor(0), 1; rows > 0; {
		var data []byte
		var err error
		data, rows, err = cursor.NextEncoded()
		if err == nil && rows > 0 {
			err = send(stream, 0, data, rows)
		}
		if err != nil {
			return err
		}
	}
	var note []byte
	if kept, ok := reader.Note().(compute.CacheNote); ok && kept.Action == request.Action {
		var err error
		note, err = s.Codec.Encode(nil, func(e *wire.Encoder) { e.Contributions(kept.Contributions) })
		if err != nil {
			return err
		}
	}
	return stream.Send(&protocol.Chunk{End: true, Data: note})
}

func send(stream chunkStream, part int, data []byte, rows int) error {
	for size := int64(len(data)); len(data) > transport.PieceSize; size = 0 {
		if err := stream.Send(&protocol.Chunk{Data: data[:transport.PieceSize], Size: size}); err != nil {
			return err
		}
		data = data[transport.PieceSize:]
	}
	return stream.Send(&protocol.Chunk{Data: data, Rows: int32(rows), Part: int32(part)})
}

// CacheID is the inverse of Name.
func CacheID(id *protocol.CacheID) storage.CacheID {
	return storage.CacheID{
		RDD: int(id.GetRdd()), Partition: int(id.GetPartition()), Epoch: int(id.GetEpoch()),
		Generation: int(id.GetGeneration()),
	}
}

// Name is a cached partition's id as it is sent.
func Name(id storage.CacheID) *protocol.CacheID {
	return &protocol.CacheID{
		Rdd: int64(id.RDD), Partition: int32(id.Partition), Epoch: int32(id.Epoch), Generation: int32(id.Generation),
	}
}
