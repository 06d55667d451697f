package fileservice

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
)

// stampingDriver is an executor's stream to a driver that answers only requests for stamps.
type stampingDriver struct {
	ctx      context.Context
	catalog  Catalog
	replies  chan *protocol.Message
	requests atomic.Int32
}

func (d *stampingDriver) Send(message *protocol.Message) error {
	d.requests.Add(1)
	reply, err := d.catalog.Stamp(d.ctx, message.GetRequest().GetStampFile())
	d.replies <- reply.Message(message.GetRequest(), err)
	return nil
}

func (d *stampingDriver) Recv() (*protocol.Message, error) {
	select {
	case reply := <-d.replies:
		return reply, nil
	case <-d.ctx.Done():
		return nil, d.ctx.Err()
	}
}

func TestTheDriverIsAskedAboutAFileAgainOnlyIfThatChanges(t *testing.T) {
	file := listed(t, filepath.Join(t.TempDir(), "words"), "to be")
	driver := &stampingDriver{ctx: t.Context(), replies: make(chan *protocol.Message, 1)}
	driver.catalog.change([]string{file.Path}, nil, 1)
	link := transport.NewLink(driver, transport.Pulse{Interval: time.Hour, Timeout: time.Hour})
	caller := transport.NewCaller(link)
	go func() { _ = link.Run(caller.Deliver) }() // It ends with the test.
	system := NewFS(caller)
	for range 3 {
		opened, err := system.Open(t.Context(), file)
		if err != nil {
			t.Fatal(err)
		}
		opened.Close()
	}
	if asked := driver.requests.Load(); asked != 1 {
		t.Errorf("the driver was asked %d times", asked)
	}
	if err := os.Truncate(file.Path, 2); err != nil {
		t.Fatal(err)
	}
	if _, err := system.Open(t.Context(), file); err == nil {
		t.Error("a file that had been cut short was opened")
	}
}
