package runner

import (
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ferro/ferro/cluster/blocks"
	"github.com/ferro/ferro/cluster/protocol"
)

// Attach implements the gRPC service.
func (p *process) Attach(stream protocol.Executor_AttachServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	key := first.GetWelcome().GetKey()
	if key.GetAppId() != p.launch.AppID || key.GetId() != p.launch.ID || p.claimed.Swap(true) {
		return status.Error(codes.PermissionDenied, "this executor belongs to another driver")
	}
	s, err := newSession(p, stream, first)
	if err != nil {
		p.end(err)
		select {} // the process is exiting, and its worker tells the driver why
	}
	p.session.Store(s)
	p.end(leaving(fmt.Sprintf("its driver is gone: %v", s.run())))
	return nil
}

// FetchShuffle implements the gRPC service.
func (p *process) FetchShuffle(
	request *protocol.ShuffleRequest, stream grpc.ServerStreamingServer[protocol.Chunk],
) error {
	if s := p.session.Load(); s != nil {
		return s.blocks.FetchShuffle(request, stream)
	}
	return blocks.ErrOtherApplication
}

// FetchCached implements the gRPC service.
func (p *process) FetchCached(request *protocol.CacheRequest, stream grpc.ServerStreamingServer[protocol.Chunk]) error {
	if s := p.session.Load(); s != nil {
		return s.blocks.FetchCached(request, stream)
	}
	return blocks.ErrOtherApplication
}

// FetchBlock implements the gRPC service.
func (p *process) FetchBlock(request *protocol.BlockRequest, stream grpc.ServerStreamingServer[protocol.Chunk]) error {
	if s := p.session.Load(); s != nil {
		return s.blocks.FetchBlock(request, stream)
	}
	return blocks.ErrOtherApplication
}

// FetchCopy implements the gRPC service.
func (p *process) FetchCopy(request *protocol.CopyRequest, stream grpc.ServerStreamingServer[protocol.Chunk]) error {
	if s := p.session.Load(); s != nil {
		return s.blocks.FetchCopy(request, stream)
	}
	return blocks.ErrOtherApplication
}
