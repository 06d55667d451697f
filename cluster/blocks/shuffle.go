package blocks

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/shuffle"
	"github.com/ferro/ferro/core/storage"
)

// FetchAll implements shuffle.Fetcher. It reads the outputs in rounds, each with one stream to every executor that has
// some. The executors send ahead as far as their windows allow, while the outputs are taken in order.
func (c *Client) FetchAll(tc *executor.TaskContext, requests []shuffle.Request, yield shuffle.ChunkFunc) error {
	for f := (&fetching{client: c, tc: tc, yield: yield, rest: requests}); len(f.rest) > 0; {
		//nolint:errorlint // errMoved is never wrapped, and errors.Is would call methods of the user's errors.
		if err := f.fetchRound(); err != nil && err != errMoved {
			return err
		}
	}
	return nil
}

// errMoved ends a round whose next output has been handed to another executor.
var errMoved = errors.New("the output has moved")

// fetching is the state of one task that reads its shuffle input.
type fetching struct {
	client *Client
	tc     *executor.TaskContext
	yield  shuffle.ChunkFunc
	rest   []shuffle.Request
	// These count chunks of the first of rest. An attempt at it skips those that earlier ones have passed on.
	passed, received int
}

// source is what one task still wants of one executor.
type source struct {
	*fetching
	wanted   []*shuffle.Request
	inFlight int64 // The most bytes that its stream can hold.
	download *download
	bundle   []byte // What is left of the frames that came with the end of an output. See outputSender.
	failures int
}

// streamOverhead is about the memory that an idle stream takes.
const streamOverhead = 8 << 10

// nextRound takes as many of the next outputs as can be asked for at once. It returns their executors, the source of
// each in turn, which is nil if it is at hand, and the most bytes that can be sent ahead. Small outputs cannot fill a
// stream's window, so they may come from many more executors.
func (f *fetching) nextRound() (sources map[string]*source, round []*source, inFlight int64) {
	sources, moved := map[string]*source{}, f.client.moves.of(f.rest[0].ShuffleID)
	for i := range f.rest {
		request := &f.rest[i]
		if request.Source.Inline == nil {
			request.Source = cmp.Or(moved[request.Source.TaskID], request.Source)
		}
		id := request.Source.ExecutorID
		if id == f.tc.ExecutorID || request.Source.Inline != nil {
			round = append(round, nil)
			continue
		}
		s := sources[id]
		if s == nil {
			s = &source{fetching: f}
		}
		size := cmp.Or(request.Source.LargestPart, transport.Window)
		growth := min(max(s.inFlight, streamOverhead)+size, transport.Window) - s.inFlight
		if inFlight+growth > f.client.maxInFlight {
			break
		}
		inFlight += growth
		s.inFlight += growth
		s.wanted = append(s.wanted, request)
		if len(s.wanted) == 1 {
			sources[id] = s
		}
		round = append(round, s)
	}
	return sources, round, inFlight
}

// openAll opens several streams at once, since each may have to wait for a new connection.
func openAll(sources map[string]*source) {
	var opening sync.WaitGroup
	left := len(sources)
	for _, s := range sources {
		left--
		if left > 0 {
			opening.Go(s.open)
		} else {
			s.open()
		}
	}
	opening.Wait()
}

func (f *fetching) fetchRound() (err error) {
	sources, round, inFlight := f.nextRound()
	memory := f.client.local.Env.Memory
	memory.AddBuffers(inFlight)
	defer memory.AddBuffers(-inFlight)
	openAll(sources)
	for _, s := range sources {
		defer func() { s.download.close() }()
	}
	for _, s := range round {
		f.received = 0
		if s != nil {
			err = s.readOutput()
		} else {
			err = f.readLocal(f.rest[0])
		}
		if err != nil {
			return err
		}
		f.rest, f.passed = f.rest[1:], 0
	}
	return nil
}

func (f *fetching) readLocal(request shuffle.Request) error {
	err := f.client.local.Env.Outputs.Fetch(f.tc, request, f.pass)
	if _, failed := errors.AsType[*executor.FetchError](err); failed {
		f.client.moves.byShuffle.Delete(request.ShuffleID) // it may be a move that is out of date which led here
	}
	return err
}

// pass yields a chunk, unless an earlier attempt at the same output has already yielded it.
func (f *fetching) pass(part int, data []byte, rows int) error {
	f.received++
	if f.received <= f.passed {
		return nil
	}
	f.passed++
	return f.yield(part, data, rows)
}

func (s *source) open() {
	first := s.wanted[0]
	request := &protocol.ShuffleRequest{
		ShuffleId: int64(first.ShuffleID), Session: s.client.local.Session,
		TaskIds: make([]int64, len(s.wanted)), Parts: make([]int32, len(s.wanted)),
	}
	for i, each := range s.wanted {
		request.TaskIds[i], request.Parts[i] = each.Source.TaskID, int32(each.Part)
	}
	s.download = s.client.start(s.tc, s.client.peer(first.Source.ExecutorID), first.Source.Address,
		func(ctx context.Context, client protocol.ExecutorClient) (grpc.ServerStreamingClient[protocol.Chunk], error) {
			return client.FetchShuffle(ctx, request, compressionBetween(s.tc.Host, first.Source.Host)...)
		})
}

// readOutput passes on the first of the outputs that are wanted.
func (s *source) readOutput() error {
	for {
		data, rows, err := s.next()
		switch {
		case err != nil:
			if err := s.retry(err); err != nil {
				return err
			}
			s.received = 0
		case rows == 0:
			s.wanted = s.wanted[1:]
			return nil
		default:
			s.tc.Metrics.ShuffleRemoteBytes += int64(len(data))
			if err := s.pass(s.wanted[0].Part, data, rows); err != nil {
				return err
			}
		}
	}
}

// next returns a chunk, or no rows at the end of an output.
func (s *source) next() (data []byte, rows int, err error) {
	if len(s.bundle) > 0 {
		_, rows, data, s.bundle = storage.CutFrame(s.bundle)
		return data, rows, nil
	}
	start := time.Now()
	chunk, err := s.download.next()
	s.tc.Metrics.FetchWaitTime += time.Since(start)
	if err != nil {
		return nil, 0, err
	}
	if chunk.End {
		s.bundle = chunk.Data
		return nil, 0, nil
	}
	return chunk.Data, int(chunk.Rows), nil
}

// retry opens the download again, or returns the error that ends the round.
func (s *source) retry(cause error) error {
	if s.tc.Err() != nil {
		return context.Cause(s.tc)
	}
	request := s.wanted[0]
	p := s.client.peer(request.Source.ExecutorID)
	transient := p.noteFailure(s.download, cause)
	if s.client.hasMoved(s.tc, *request) {
		return errMoved
	}
	s.failures++
	if !transient || s.failures > s.client.retries {
		if described, ok := status.FromError(cause); ok {
			cause = errors.New(described.Message())
		}
		return &executor.FetchError{
			ShuffleID: request.ShuffleID, MapPartition: request.MapPartition, Source: request.Source, Cause: cause,
		}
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
	return p.ctx.Err() == nil && !errors.Is(err, transport.ErrRefused) && !transport.IsPermanent(err)
}
