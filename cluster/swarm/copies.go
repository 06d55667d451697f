package swarm

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/event"
)

// Copies fetches content for one executor, and keeps it for that executor's peers. It is safe for concurrent use.
type Copies struct {
	// Ask starts a request to the driver.
	Ask func(request *protocol.Request, payload []byte) transport.Pending
	// ReadPeer passes to yield what another executor's Serve gives.
	ReadPeer func(ctx context.Context, peer *protocol.Place, name string, yield func(piece []byte) error) error
	// Folder is private to the executor.
	Folder string
	Log    *event.Logger

	mu     sync.Mutex
	byName map[string]*localCopy
	made   int
}

// Bytes returns content. It is kept on disk too, if there is room.
func (c *Copies) Bytes(ctx context.Context, content *protocol.Content) (data []byte, err error) {
	kept := c.register(nameOf(content), "")
	var size int64
	err = c.fetch(ctx, content, func(piece []byte, total int64) error {
		if size = total; size <= maxDirect {
			data = piece
			return nil
		}
		if data == nil {
			data = make([]byte, 0, size)
		}
		data = append(data, piece...)
		_ = kept.append(piece) // The copy then ends early, and its readers turn to the driver.
		return nil
	})
	if closeErr := kept.finish(); err != nil || closeErr != nil || size <= maxDirect {
		c.drop(nameOf(content), kept)
	}
	return data, err
}

// Save writes content to a new file, from which peers then read it.
func (c *Copies) Save(ctx context.Context, content *protocol.Content, path string) error {
	kept := c.register(nameOf(content), path)
	err := c.fetch(ctx, content, func(piece []byte, _ int64) error { return kept.append(piece) })
	return errors.Join(err, kept.finish())
}

// register makes an empty copy, on which peers can wait. With no path, it has a file of its own in the folder.
func (c *Copies) register(name, path string) *localCopy {
	c.mu.Lock()
	defer c.mu.Unlock()
	if path == "" {
		c.made++
		path = filepath.Join(c.Folder, "copy-"+strconv.Itoa(c.made))
	}
	if c.byName == nil {
		c.byName = map[string]*localCopy{}
	}
	c.byName[name] = newLocalCopy(path)
	return c.byName[name]
}

func (c *Copies) find(name string) *localCopy {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byName[name]
}

func (c *Copies) drop(name string, kept *localCopy) {
	c.mu.Lock()
	if c.byName[name] == kept {
		delete(c.byName, name)
	}
	c.mu.Unlock()
	kept.remove()
}

// Release deletes the copy of a shared value.
func (c *Copies) Release(key string) {
	if kept := c.find(sharedName(key)); kept != nil {
		c.drop(sharedName(key), kept)
	}
}

// Serve passes the pieces of a copy to send, and waits for those that are still on their way here.
func (c *Copies) Serve(ctx context.Context, name string, send func(piece []byte) error) error {
	kept := c.find(name)
	if kept == nil {
		return os.ErrNotExist
	}
	return kept.read(ctx, send)
}
