package swarm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/event"
)

var broadcast = &protocol.Content{Kind: &protocol.Content_Shared{Shared: &protocol.Shared{Key: "1"}}}

// application is a driver with one piece of content, and executors that call it and each other directly.
type application struct {
	t         testing.TB
	tracker   Tracker
	data      []byte
	uploaded  atomic.Int64 // By the driver.
	executors sync.Map     // From id to *Copies.
	added     int
}

func newApplication(t testing.TB, size int) *application {
	a := &application{t: t, data: make([]byte, size)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(a.data)
	return a
}

func (a *application) addExecutor() *Copies {
	a.added++
	place := &protocol.Place{ExecutorId: strconv.Itoa(a.added)}
	c := &Copies{Folder: a.t.TempDir(), Log: event.NewLogger(io.Discard, event.Off)}
	c.Ask = func(request *protocol.Request, _ []byte) transport.Pending {
		return func(context.Context) (reply transport.Reply, err error) {
			data := io.NewSectionReader(bytes.NewReader(a.data), 0, int64(len(a.data)))
			if content := request.GetFindContent(); content != nil {
				reply, err = a.tracker.Find(place, content, data)
			} else {
				reply, err = ReadPiece(data, request.GetReadContent().Offset)
			}
			a.uploaded.Add(int64(len(reply.Payload)))
			return reply, err
		}
	}
	c.ReadPeer = func(ctx context.Context, peer *protocol.Place, name string, yield func([]byte) error) error {
		if other, ok := a.executors.Load(peer.ExecutorId); ok {
			return other.(*Copies).Serve(ctx, name, yield)
		}
		return transport.ErrRefused
	}
	a.executors.Store(place.ExecutorId, c)
	return c
}

// fetchAtOnce has new executors fetch the content together, and returns how many whole copies the driver sent.
func (a *application) fetchAtOnce(executors int) (added []*Copies, copies float64) {
	a.uploaded.Store(0)
	var fetching sync.WaitGroup
	for range executors {
		c := a.addExecutor()
		added = append(added, c)
		fetching.Go(func() { a.fetch(c) })
	}
	fetching.Wait()
	return added, float64(a.uploaded.Load()) / float64(max(len(a.data), 1))
}

func (a *application) fetch(c *Copies) {
	if got, err := c.Bytes(a.t.Context(), broadcast); err != nil || !bytes.Equal(got, a.data) {
		a.t.Errorf("an executor got %d bytes that are not the driver's %d: %v", len(got), len(a.data), err)
	}
}

func TestTheDriverSendsContentTwiceForAnyNumberOfExecutors(t *testing.T) {
	for _, size := range []int{maxDirect + 1, pieceSize, 2*pieceSize + 1} {
		if _, copies := newApplication(t, size).fetchAtOnce(40); int(copies) != fanOut {
			t.Errorf("the driver sent %.2f copies of %d bytes", copies, size)
		}
	}
}

func TestSmallContentComesFromTheDriverAndIsNotKept(t *testing.T) {
	for _, size := range []int{0, 1, maxDirect} {
		added, _ := newApplication(t, size).fetchAtOnce(4)
		if kept, _ := os.ReadDir(added[0].Folder); len(kept) > 0 || len(added[0].byName) > 0 {
			t.Errorf("%d bytes were kept", size)
		}
	}
}

func TestTheDriverMakesUpForWhatAPeerCannotGive(t *testing.T) {
	const pieces = 4
	for name, c := range map[string]struct {
		spoil      func(a *application, parent *Copies, path string) error
		fromDriver int // In pieces.
	}{
		"nothing wrong": {func(*application, *Copies, string) error { return nil }, 0},
		"a damaged piece": {func(a *application, _ *Copies, path string) error {
			damaged := bytes.Clone(a.data)
			damaged[2*pieceSize+7]++
			return os.WriteFile(path, damaged, 0o600)
		}, 2},
		"a short file": {func(_ *application, _ *Copies, path string) error { return os.Truncate(path, pieceSize+9) }, 3},
		"no file":      {func(_ *application, _ *Copies, path string) error { return os.Remove(path) }, pieces},
		"a dead peer":  {func(a *application, _ *Copies, _ string) error { a.executors.Delete("1"); return nil }, pieces},
		"a peer known to be lost": {func(a *application, _ *Copies, _ string) error {
			a.executors.Delete("1")
			a.tracker.ExecutorLost("1")
			return nil
		}, 0},
		"a released copy": {func(_ *application, parent *Copies, path string) error {
			parent.Release("1")
			if _, err := os.Stat(path); err == nil {
				return errors.New("the file is still there")
			}
			return nil
		}, pieces},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApplication(t, pieces*pieceSize)
			first, _ := a.fetchAtOnce(1)
			a.fetchAtOnce(1)
			if err := c.spoil(a, first[0], filepath.Join(first[0].Folder, "copy-1")); err != nil {
				t.Fatal(err)
			}
			if _, copies := a.fetchAtOnce(1); int(copies*pieces) != c.fromDriver {
				t.Errorf("the driver sent %.1f pieces, want %d", copies*pieces, c.fromDriver)
			}
		})
	}
}

func TestAnExecutorWithNoRoomOnDiskStillGetsContent(t *testing.T) {
	a := newApplication(t, 2*pieceSize)
	full := a.addExecutor()
	full.Folder = filepath.Join(full.Folder, "missing")
	a.fetch(full)
	a.fetchAtOnce(4)
	if err := full.Save(t.Context(), broadcast, filepath.Join(full.Folder, "file")); err == nil {
		t.Error("a file that could not be written was saved")
	}
}

func TestExecutorsThatAllAskAgainFormANewTree(t *testing.T) {
	a := newApplication(t, pieceSize)
	added, _ := a.fetchAtOnce(10)
	a.uploaded.Store(0)
	for _, c := range added {
		c.Release("1")
	}
	for _, c := range added {
		a.fetch(c)
	}
	if copies := a.uploaded.Load() / pieceSize; copies != fanOut {
		t.Errorf("the driver sent %d copies", copies)
	}
}

// BenchmarkFetch is the cost of one executor's fetch of 16 MiB, to it and its parent together, without the network.
func BenchmarkFetch(b *testing.B) {
	a := newApplication(b, 16<<20)
	a.fetchAtOnce(fanOut)
	b.SetBytes(int64(len(a.data)))
	for b.Loop() {
		a.fetchAtOnce(1)
	}
}
