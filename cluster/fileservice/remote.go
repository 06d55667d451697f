package fileservice

import (
	"context"
	"io"
	"maps"
	"sync"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/files/vfs"
)

// remoteFile reads a file through the driver, in blocks. While reads are sequential, it requests more and more blocks
// ahead.
type remoteFile struct {
	ctx    context.Context
	driver *transport.Caller
	file   *protocol.File

	mu     sync.Mutex
	blocks map[int64]func() (transport.Reply, error)
	latest int64
	ahead  int64
}

func newRemoteFile(ctx context.Context, driver *transport.Caller, file *protocol.File) *remoteFile {
	return &remoteFile{ctx: ctx, driver: driver, file: file, blocks: map[int64]func() (transport.Reply, error){}}
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		reply, err := f.block(at / blockSize)()
		if err != nil {
			return n, err
		}
		if at%blockSize >= int64(len(reply.Payload)) {
			return n, io.EOF
		}
		n += copy(p[n:], reply.Payload[at%blockSize:])
	}
	return n, nil
}

func (f *remoteFile) block(index int64) func() (transport.Reply, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if index == f.latest+1 {
		f.ahead = min(f.ahead+1, inFlight)
	} else if index != f.latest {
		f.ahead = 0
	}
	f.latest = index
	maps.DeleteFunc(f.blocks,
		func(i int64, _ func() (transport.Reply, error)) bool { return i < index-1 || i > index+inFlight })
	for i := index; i == index || i <= index+f.ahead && i*blockSize < f.file.Size; i++ {
		if f.blocks[i] == nil {
			pending := f.driver.Start(&protocol.Request{Call: &protocol.Request_ReadFile{
				ReadFile: &protocol.ReadFile{File: f.file, Offset: i * blockSize, Length: blockSize},
			}}, nil)
			f.blocks[i] = sync.OnceValues(func() (transport.Reply, error) { return pending(f.ctx) })
		}
	}
	return f.blocks[index]
}

func (*remoteFile) Close() error { return nil }

// remoteDraft writes through the driver, with a few blocks on their way at a time.
type remoteDraft struct {
	ctx    context.Context
	driver *transport.Caller
	id     int64
	name   string

	buffer  []byte
	unacked []transport.Pending
	err     error
}

func (d *remoteDraft) Write(p []byte) (n int, err error) {
	for n < len(p) && d.err == nil {
		taken := min(len(p)-n, blockSize-len(d.buffer))
		d.buffer, n = append(d.buffer, p[n:n+taken]...), n+taken
		if len(d.buffer) == blockSize {
			d.flush(inFlight)
			d.buffer = make([]byte, 0, blockSize)
		}
	}
	return n, d.err
}

// flush sends the buffer, and waits until at most keep blocks are unacknowledged.
func (d *remoteDraft) flush(keep int) {
	d.unacked = append(d.unacked,
		d.driver.Start(&protocol.Request{Call: &protocol.Request_WriteDraft{WriteDraft: d.id}}, d.buffer))
	for len(d.unacked) > keep && d.err == nil {
		_, d.err = d.unacked[0](d.ctx)
		d.unacked = d.unacked[1:]
	}
}

func (d *remoteDraft) Finish() (vfs.Staged, error) {
	d.flush(0)
	if d.err != nil {
		d.Abandon()
		return vfs.Staged{}, d.err
	}
	reply, err := d.driver.Call(d.ctx, &protocol.Request{Call: &protocol.Request_FinishDraft{FinishDraft: d.id}})
	if err != nil {
		return vfs.Staged{}, err
	}
	return vfs.Staged{Name: d.name, Token: reply.Texts[0]}, nil
}

func (d *remoteDraft) Abandon() {
	d.driver.Start(&protocol.Request{Call: &protocol.Request_AbandonDraft{AbandonDraft: d.id}}, nil)
}
