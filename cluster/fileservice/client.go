package fileservice

import (
	"context"
	"errors"
	"os"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/files/vfs"
)

const (
	blockSize = transport.PieceSize
	inFlight  = 6 // blocks of one file
)

// FS is the driver's file system as an executor's tasks use it.
type FS struct{ driver *transport.Caller }

// NewFS returns the file system of that driver.
func NewFS(driver *transport.Caller) *FS { return &FS{driver} }

// Open implements vfs.FS.
func (f *FS) Open(ctx context.Context, info vfs.Info) (vfs.File, error) {
	file := fileOf(info)
	reply, err := f.driver.Call(ctx, &protocol.Request{Call: &protocol.Request_StampFile{StampFile: file}})
	if err != nil {
		return nil, err
	}
	if Sees(info.Path, reply.Texts[0]) {
		if local, err := os.Open(info.Path); err == nil {
			return local, nil
		}
	}
	return newRemoteFile(ctx, f.driver, file), nil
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
