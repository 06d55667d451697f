package transport

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/memory"
)

func TestPayloadsOfAnySizeArriveWholeAndInOrder(t *testing.T) {
	address, _ := serve(t, Master, Security{})
	link := NewLink(must(join(t, address, Security{})).Stream, Pulse{time.Millisecond, time.Hour})
	var sent [][]byte
	for _, size := range []int{0, 1, PieceSize, PieceSize + 1, 2 * PieceSize, 3*Window + 5, 2} {
		payload := make([]byte, size)
		must(rand.Read(payload))
		sent = append(sent, payload)
		link.Send(&protocol.Message{Payload: payload, Body: hello.Body})
	}
	err := link.Run(func(m *protocol.Message) {
		if !bytes.Equal(m.Payload, sent[0]) {
			t.Errorf("%d bytes came back as %d others", len(sent[0]), len(m.Payload))
		}
		if sent = sent[1:]; len(sent) == 0 {
			link.Close(io.EOF)
		}
	})
	if !errors.Is(err, io.EOF) {
		t.Error(err)
	}
}

// cable is one end of a stream that can be cut.
type cable struct {
	in, out chan *protocol.Message
	cut     *atomic.Bool
}

func (c cable) Send(m *protocol.Message) error {
	if !c.cut.Load() {
		c.out <- m
	}
	return nil
}

func (c cable) Recv() (*protocol.Message, error) {
	if m, ok := <-c.in; ok {
		return m, nil
	}
	return nil, io.EOF
}

func TestOnlySilenceEndsAQuietLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		there, back, cut := make(chan *protocol.Message, 9), make(chan *protocol.Message, 9), &atomic.Bool{}
		defer close(there)
		defer close(back)
		// The patient side would never speak in time by itself.
		hasty, patient := NewLink(cable{back, there, cut}, Pulse{time.Second, 4 * time.Second}),
			NewLink(cable{there, back, cut}, Pulse{time.Hour, 4 * time.Hour})
		ended := make(chan error)
		for _, link := range []*Link{hasty, patient} {
			go func() { ended <- link.Run(nil) }()
		}
		time.Sleep(time.Minute)
		if hasty.Context().Err() != nil {
			t.Fatal("a live link ended")
		}
		cut.Store(true)
		if time.Sleep(6 * time.Second); hasty.Context().Err() == nil {
			t.Error("a cut link lasted")
		}
		for range 2 {
			if err := <-ended; !errors.Is(err, ErrSilent) {
				t.Error(err)
			}
		}
	})
}

func TestQueuedMessagesCountAgainstTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out, budget := make(chan *protocol.Message), memory.NewManager(1<<30, 1)
		link := NewLink(cable{out: out, cut: &atomic.Bool{}}, Pulse{time.Hour, 4 * time.Hour})
		defer link.Close(io.EOF)
		link.CountAgainst(budget)
		link.Send(&protocol.Message{Payload: make([]byte, PieceSize)})
		if held, _ := budget.Used(); held < PieceSize {
			t.Errorf("%d bytes are held while the message waits", held)
		}
		<-out
		synctest.Wait()
		if held, _ := budget.Used(); held != 0 {
			t.Errorf("%d bytes are held after it has gone", held)
		}
	})
}
