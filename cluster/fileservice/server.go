package fileservice

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/files/vfs"
)

// Open opens a file that the catalog allows, and that is still the one that was listed.
func (c *Catalog) Open(ctx context.Context, file *protocol.File) (vfs.File, error) {
	info := infoOf(file)
	if !c.allows(info.Path) {
		return nil, fmt.Errorf("the driver does not serve %s: no running job reads it", info.Path)
	}
	return vfs.Local{}.Open(ctx, info)
}

// Stamp answers a request for the stamp of a file, which must still be the one that was listed.
func (c *Catalog) Stamp(ctx context.Context, file *protocol.File) (transport.Reply, error) {
	opened, err := c.Open(ctx, file)
	if err != nil {
		return transport.Reply{}, err
	}
	defer opened.Close()
	return transport.Reply{Texts: []string{Stamp(string(file.Path))}}, nil
}

// Read answers a request for part of a file.
func (c *Catalog) Read(ctx context.Context, request *protocol.ReadFile) (transport.Reply, error) {
	opened, err := c.Open(ctx, request.File)
	if err != nil {
		return transport.Reply{}, err
	}
	defer opened.Close()
	data := make([]byte, min(max(request.Length, 0), blockSize))
	n, err := opened.ReadAt(data, request.Offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return transport.Reply{Payload: data[:n]}, err
}

// Drafts are the files that one executor is writing through the driver. They are for one goroutine.
type Drafts struct {
	catalog *Catalog
	open    map[int64]vfs.Draft
	last    int64
}

// NewDrafts returns an empty set, which must be closed.
func (c *Catalog) NewDrafts() *Drafts { return &Drafts{catalog: c, open: map[int64]vfs.Draft{}} }

var errNoDraft = errors.New("the driver is no longer writing that file")

// Handle answers a request to create, write, finish or abandon a draft.
func (d *Drafts) Handle(
	ctx context.Context, request *protocol.Request, payload []byte,
) (reply transport.Reply, err error) {
	if create := request.GetCreateDraft(); create != nil {
		return d.create(ctx, create)
	}
	id := max(request.GetWriteDraft(), request.GetFinishDraft(), request.GetAbandonDraft())
	draft := d.open[id]
	switch {
	case draft == nil:
		return reply, errNoDraft
	case request.GetWriteDraft() != 0:
		_, err = draft.Write(payload)
		if err == nil {
			return reply, nil
		}
	case request.GetFinishDraft() != 0:
		delete(d.open, id)
		staged, err := draft.Finish()
		return transport.Reply{Texts: []string{staged.Token}}, err
	}
	delete(d.open, id)
	draft.Abandon()
	return reply, err
}

func (d *Drafts) create(ctx context.Context, request *protocol.CreateDraft) (transport.Reply, error) {
	save, ok := d.catalog.save(request.SaveId)
	if !ok {
		return transport.Reply{}, errors.New("the driver has no such save running")
	}
	draft, err := vfs.Local{}.Create(ctx, save, string(request.Name))
	if err != nil {
		return transport.Reply{}, err
	}
	d.last++
	d.open[d.last] = draft
	return transport.Reply{Number: d.last}, nil
}

// Close abandons what is unfinished.
func (d *Drafts) Close() {
	for _, draft := range d.open {
		draft.Abandon()
	}
	clear(d.open)
}
