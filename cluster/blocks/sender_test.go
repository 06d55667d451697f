package blocks

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/core/shuffle"
	"github.com/ferro/ferro/core/storage"
)

// counting serves real outputs, and counts the messages that it sends.
type counting struct {
	protocol.UnimplementedExecutorServer
	server   *Server
	messages chan int
	encoding atomic.Value
}

type countingStream struct {
	chunkStream
	messages int
}

func (s *countingStream) Send(chunk *protocol.Chunk) error {
	s.messages++
	return s.chunkStream.Send(chunk)
}

func (c *counting) FetchShuffle(request *protocol.ShuffleRequest, stream chunkStream) error {
	counted := &countingStream{chunkStream: stream}
	if sent, ok := grpc.ServerTransportStreamFromContext(stream.Context()).(interface{ SendCompress() string }); ok {
		c.encoding.Store(sent.SendCompress())
	}
	defer func() { c.messages <- counted.messages }()
	return c.server.FetchShuffle(request, counted)
}

func TestTinyOutputsShareMessagesAndAMissingOneIsStillNamed(t *testing.T) {
	const outputs = 6000
	budget, ints := memory.NewManager(1<<30, 1), batch.For[int]()
	env := &compute.Env{
		Memory: budget, Store: storage.NewStore(budget, []string{t.TempDir()}, nil), Outputs: shuffle.NewOutputs(),
	}
	defer env.Store.Close()
	listener, err := transport.Listen(transport.Loopback, 0, transport.Executor, transport.Security{},
		event.NewLogger(io.Discard, event.Off))
	if err != nil {
		t.Fatal(err)
	}
	service := &counting{server: &Server{Env: env}, messages: make(chan int, 1)}
	protocol.RegisterExecutorServer(listener, service)
	listener.Start()
	defer listener.Stop()

	var want, got []int
	var requests []shuffle.Request
	for i := range outputs + 1 { // The last is never written.
		requests = append(requests, shuffle.Request{MapPartition: i, Source: &executor.MapStatus{
			TaskID: int64(i), ExecutorID: "far", Host: "far",
			Address: fmt.Sprint(transport.Loopback, ":", listener.Port()),
		}})
	}
	for i := range outputs {
		rows := slices.Repeat([]int{i}, i%3)
		if i == 100 {
			rows = slices.Repeat([]int{i}, 10_000)
		}
		writer := env.Store.NewWriter(ints, 1)
		if err := errors.Join(writer.Write(0, batch.Of(rows)), writer.Seal()); err != nil {
			t.Fatal(err)
		}
		env.Outputs.Add(0, int64(i), writer, 1, 1)
		want = append(want, rows...)
	}
	client := NewClient(conf.New(), transport.Security{}, &Server{Env: env}, moved{})
	defer client.PeerLost("far")
	tc := &executor.TaskContext{Context: t.Context(), Metrics: new(event.Metrics)}
	err = client.FetchAll(tc, requests, func(_ int, data []byte, count int) error {
		rows, err := ints.Decode(data, count, nil)
		got = append(got, batch.As[int](rows)...)
		return err
	})
	if failure, ok := errors.AsType[*executor.FetchError](err); !ok || failure.MapPartition != outputs {
		t.Errorf("the missing output gave %v", err)
	}
	if !slices.Equal(got, want) {
		t.Error("the rows differ")
	}
	if encoding := service.encoding.Load(); encoding != (compressor{}).Name() {
		t.Errorf("the encoding for another host was %q", encoding)
	}
	if messages := <-service.messages; messages > 10 {
		t.Errorf("%d outputs took %d messages", outputs, messages)
	}
}
