package fileservice

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/files/vfs"
)

const (
	blockSize = transport.PieceSize
	inFlight  = 6 // blocks of one file
)

// FS is the driver's file system as an executor's tasks use it.
type FS struct {
	driver *transport.Caller

	// stamps has the driver's stamps of files that were opened lately. A file is opened once for each of its splits and
	// samples, and asking each time would cost a round trip.
	mu     sync.Mutex
	stamps map[vfs.Info]string
}

const maxStamps = 4096

// NewFS returns the file system of that driver.
func NewFS(driver *transport.Caller) *FS { return &FS{driver: driver, stamps: map[vfs.Info]string{}} }

// Open implements vfs.FS.
func (f *FS) Open(ctx context.Context, info vfs.Info) (vfs.File, error) {
	if local := openIfSeen(info.Path, f.knownStamp(info)); local != nil {
		return local, nil
	}
	file := fileOf(info)
	reply, err := f.driver.Call(ctx, &protocol.Request{Call: &protocol.Request_StampFile{StampFile: file}})
	if err != nil {
		return nil, err
	}
	if local := openIfSeen(info.Path, reply.Texts[0]); local != nil {
		f.rememberStamp(info, reply.Texts[0])
		return local, nil
	}
	return newRemoteFile(ctx, f.driver, file), nil
}

// openIfSeen returns nil unless this process can read the file of that stamp.
func openIfSeen(path, stamp string) *os.File {
	if !Sees(path, stamp) {
		return nil
	}
	file, _ := os.Open(path) // The driver may still be able to read it.
	return file
}

func (f *FS) knownStamp(info vfs.Info) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stamps[info]
}

func (f *FS) rememberStamp(info vfs.Info, stamp string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.stamps) >= maxStamps {
		clear(f.stamps)
	}
	f.stamps[info] = stamp
}

// Create implements vfs.FS. It first tries the local disk. The staging folder has a random name, so it can exist there
// only if the disk is shared with the driver.
func (f *FS) Create(ctx context.Context, save vfs.Save, name string) (vfs.Draft, error) {
	if draft, err := (vfs.Local{}).Create(ctx, save, name); err == nil {
		return draft, nil
	}
	reply, err := f.driver.Call(ctx, &protocol.Request{Call: &protocol.Request_CreateDraft{
		CreateDraft: &protocol.CreateDraft{SaveId: save.ID, Name: []byte(name)},
	}})
	if err != nil {
		return nil, err
	}
	return &remoteDraft{ctx: ctx, driver: f.driver, id: reply.Number, name: name}, nil
}

var errDriverOnly = errors.New("only the driver lists files")

// Stat is for the driver.
func (*FS) Stat(context.Context, string) (vfs.Info, error) { return vfs.Info{}, errDriverOnly }

// List is for the driver.
func (*FS) List(context.Context, string) ([]vfs.Info, error) { return nil, errDriverOnly }
