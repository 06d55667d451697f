package blocks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/core/shuffle"
)

// flaky has three chunks in every output. Its first streams break after four chunks.
type flaky struct {
	protocol.UnimplementedExecutorServer
	breaks atomic.Int32
}

func (f *flaky) FetchShuffle(request *protocol.ShuffleRequest, stream chunkStream) (err error) {
	breaks, sent := f.breaks.Add(-1) >= 0, 0
	for _, task := range request.TaskIds {
		for i := range 3 {
			if sent++; breaks && sent > 4 {
				return status.Error(codes.Unavailable, "the cable is out")
			}
			err = errors.Join(err, send(stream, 0, fmt.Append(nil, task, ".", i), 1))
		}
		err = errors.Join(err, stream.Send(&protocol.Chunk{End: true}))
	}
	return err
}

// moved is a driver that knows where some outputs have gone.
type moved map[int64]*protocol.Place

func (m moved) Call(context.Context, *protocol.Request) (reply transport.Reply, err error) {
	reply.Payload, err = proto.Marshal(&protocol.MovedOutputs{ByTask: m})
	return reply, err
}

// fetch reads eight outputs that lie in turn on two executors, from that many of them at a time.
// Some have moved to a sound third.
func fetch(t *testing.T, breaks int32, sources int, handedOver ...int64) (chunks []string, err error) {
	var addresses []string
	for _, breaks := range []int32{breaks, breaks, 0} {
		server, err := transport.Listen(transport.Loopback, 0, transport.Executor, transport.Security{},
			event.NewLogger(io.Discard, event.Off))
		if err != nil {
			t.Fatal(err)
		}
		service := &flaky{}
		service.breaks.Store(breaks)
		protocol.RegisterExecutorServer(server, service)
		server.Start()
		defer server.Stop()
		addresses = append(addresses, fmt.Sprint(transport.Loopback, ":", server.Port()))
	}
	driver := moved{}
	for _, task := range handedOver {
		driver[task] = &protocol.Place{ExecutorId: "2", Address: addresses[2]}
	}
	budget := memory.NewManager(1<<30, 1)
	client := NewClient(conf.New(), transport.Security{}, &Server{Env: &compute.Env{Memory: budget}}, driver)
	defer client.PeerLost("2")
	client.retries, client.retryWait, client.maxInFlight = 2, 0, int64(sources)*transport.Window
	var requests []shuffle.Request
	for i := range 8 {
		source := &executor.MapStatus{TaskID: int64(i), ExecutorID: fmt.Sprint(i % 2), Address: addresses[i%2]}
		requests = append(requests, shuffle.Request{MapPartition: i, Part: i / 4, Source: source})
		defer client.PeerLost(source.ExecutorID)
	}
	tc := &executor.TaskContext{Context: t.Context(), Metrics: new(event.Metrics)}
	err = client.FetchAll(tc, requests, func(part int, data []byte, _ int) error {
		if want := len(chunks) / 12; part != want {
			t.Errorf("chunk %s is of part %d, want %d", data, part, want)
		}
		if held, _ := budget.Used(); held < transport.Window {
			t.Errorf("only %d bytes count against the budget during a fetch", held)
		}
		chunks = append(chunks, string(data))
		return nil
	})
	if held, _ := budget.Used(); held != 0 {
		t.Errorf("%d bytes count against the budget after a fetch", held)
	}
	return chunks, err
}

func TestChunksComeOnceAndInOrderThroughBrokenStreams(t *testing.T) {
	var want []string
	for i := range 24 {
		want = append(want, fmt.Sprint(i/3, ".", i%3))
	}
	for sources := 1; sources <= 2; sources++ {
		if got, err := fetch(t, 2, sources); err != nil || !slices.Equal(got, want) {
			t.Errorf("from %d at a time: %v, %v", sources, got, err)
		}
		if got, err := fetch(t, 100, sources, 2, 3, 4, 5, 6, 7); err != nil || !slices.Equal(got, want) {
			t.Errorf("from %d at a time, moved half way: %v, %v", sources, got, err)
		}
	}
}

func TestAFetchThatKeepsBreakingNamesItsOutput(t *testing.T) {
	_, err := fetch(t, 3, 2)
	if failure, ok := errors.AsType[*executor.FetchError](err); !ok || failure.MapPartition != 6 ||
		failure.Cause.Error() != "the cable is out" {
		t.Errorf("got %v", err)
	}
}

func TestARoundAsksForAsMuchAsItsMemoryCanHold(t *testing.T) {
	const outputs, maxInFlight = 10_000, 12 * transport.Window
	for name, c := range map[string]struct {
		executors   int
		largestPart int64
		want        int
	}{
		"large outputs on few executors":  {12, 1 << 30, outputs},
		"large outputs on many executors": {1000, 1 << 30, 12},
		"outputs of unknown size":         {1000, 0, 12},
		"small outputs on many executors": {1000, 32 << 10, (maxInFlight - 1000*streamOverhead) / (32 << 10)},
		"tiny outputs on many executors":  {1000, 100, outputs},
	} {
		f := &fetching{client: &Client{maxInFlight: maxInFlight}, tc: &executor.TaskContext{}}
		for i := range outputs {
			source := &executor.MapStatus{ExecutorID: fmt.Sprint(i % c.executors), LargestPart: c.largestPart}
			f.rest = append(f.rest, shuffle.Request{Source: source})
		}
		sources, round, inFlight := f.nextRound()
		if len(round) != c.want || len(sources) != min(c.want, c.executors) || inFlight > maxInFlight {
			t.Errorf("%s: %d outputs from %d executors, in %d bytes", name, len(round), len(sources), inFlight)
		}
	}
}
