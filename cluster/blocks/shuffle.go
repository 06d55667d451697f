package blocks

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/shuffle"
)

// FetchAll implements shuffle.Fetcher. It has one stream to each of a few executors at a time, which send
// ahead as far as their windows allow while the outputs are taken in order.
func (c *Client) FetchAll(tc *executor.TaskContext, requests []shuffle.Request, yield func([]byte, int) error) (err error) {
	for len(requests) > 0 && err == nil {
		var sources map[string]*source
		var round []shuffle.Request
		sources, round, requests = c.nextRound(tc, requests)
		err = c.fetchRound(tc, sources, round, yield)
	}
	return err
}

// source is what one task still wants of one executor.
type source struct {
	client   *Client
	tc       *executor.TaskContext
	wanted   []shuffle.Request
	download *download
	failures int
}

func (c *Client) nextRound(tc *executor.TaskContext, requests []shuffle.Request) (sources map[string]*source, round, rest []shuffle.Request) {
	sources = map[string]*source{}
	for i, request := range requests {
		id := request.Source.ExecutorID
		if id == tc.ExecutorID {
			continue
		}
		if sources[id] == nil {
			if len(sources) == c.sources {
				return sources, requests[:i], requests[i:]
			}
			sources[id] = &source{client: c, tc: tc}
		}
		sources[id].wanted = append(sources[id].wanted, request)
	}
	return sources, requests, nil
}

func (c *Client) fetchRound(tc *executor.TaskContext, sources map[string]*source, round []shuffle.Request, yield func([]byte, int) error) (err error) {
	for _, s := range sources {
		s.open()
		defer func() { s.download.close() }()
	}
	for _, request := range round {
		if s := sources[request.Source.ExecutorID]; s != nil {
			err = s.readOutput(yield)
		} else {
			err = c.local.Env.Outputs.Fetch(tc, request, yield)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *source) open() {
	first := s.wanted[0]
	request := &protocol.ShuffleRequest{ShuffleId: int64(first.ShuffleID), Part: int32(first.Part), Session: s.client.local.Session}
	for _, each := range s.wanted {
		request.TaskIds = append(request.TaskIds, each.Source.TaskID)
	}
	s.download = s.client.start(s.tc, s.client.peer(first.Source.ExecutorID), first.Source.Address,
		func(ctx context.Context, client protocol.ExecutorClient) (grpc.ServerStreamingClient[protocol.Chunk], error) {
			return client.FetchShuffle(ctx, request)
		})
}

// readOutput passes on the first of the outputs that are wanted. After a retry it skips the chunks that it has passed on.
func (s *source) readOutput(yield func([]byte, int) error) error {
	for passed, received := 0, 0; ; {
		start := time.Now()
		chunk, err := s.download.next()
		s.tc.Metrics.FetchWaitTime += time.Since(start)
		switch {
		case err != nil:
			if err := s.retry(err); err != nil {
				return err
			}
			received = 0
		case chunk.End:
			s.wanted = s.wanted[1:]
			return nil
		default:
			if received++; received <= passed {
				continue
			}
			passed++
			s.tc.Metrics.ShuffleRemoteBytes += int64(len(chunk.Data))
			if err := yield(chunk.Data, int(chunk.Rows)); err != nil {
				return err
			}
		}
	}
}

// retry opens the download again, or returns the error that ends the task.
func (s *source) retry(cause error) error {
	if s.tc.Err() != nil {
		return context.Cause(s.tc)
	}
	request := s.wanted[0]
	p := s.client.peer(request.Source.ExecutorID)
	transient := p.noteFailure(s.download, cause)
	if s.failures++; !transient || s.failures > s.client.retries {
		if described, ok := status.FromError(cause); ok {
			cause = errors.New(described.Message())
		}
		return &executor.FetchError{ShuffleID: request.ShuffleID, MapPartition: request.MapPartition, Source: request.Source, Cause: cause}
	}
	s.download.close()
	if s.failures > 1 { // the first retry is at once, and usually finds that the executor is dead
		select {
		case <-time.After(s.client.retryWait):
		case <-p.ctx.Done():
		case <-s.tc.Done():
		}
	}
	s.open()
	return nil
}

// noteFailure drops a connection that has broken, and reports whether the network may be to blame.
func (p *peer) noteFailure(d *download, err error) (transient bool) {
	if code := status.Code(err); code == codes.NotFound || errors.Is(err, context.Canceled) {
		return false
	}
	if _, killed := errors.AsType[*executor.KilledError](err); killed {
		return false
	}
	if d.conn != nil {
		p.drop(d.conn)
	}
	return p.ctx.Err() == nil && !errors.Is(err, transport.ErrRefused) && !transport.Hopeless(err)
}
