package swarm

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
)

// localCopy is content in a file, which peers can read while one goroutine is still writing it.
type localCopy struct {
	path string

	mu       sync.Mutex
	file     *os.File // It is open from the first piece until finish.
	err      error    // Once it is set, nothing more is written.
	size     int64
	finished bool
	changed  chan struct{} // It is closed and replaced whenever size or finished changes.
}

func newLocalCopy(path string) *localCopy {
	return &localCopy{path: path, changed: make(chan struct{})}
}

func (l *localCopy) append(piece []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil && l.err == nil {
		l.file, l.err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	}
	if l.err == nil {
		_, l.err = l.file.Write(piece)
	}
	if l.err == nil {
		l.size += int64(len(piece))
		l.announceLocked()
	}
	return l.err
}

// finish says that no more pieces will come, whether or not all have.
func (l *localCopy) finish() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.finished = true
	l.announceLocked()
	if l.file == nil {
		return l.err
	}
	return errors.Join(l.err, l.file.Close())
}

func (l *localCopy) announceLocked() {
	close(l.changed)
	l.changed = make(chan struct{})
}

// remove deletes the file. Peers that have opened it can still read it.
func (l *localCopy) remove() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		_ = os.Remove(l.path) // The executor's whole folder goes when it exits.
	}
	l.err = os.ErrNotExist
}

// await returns the copy's size once that is over offset, or once the copy is finished.
func (l *localCopy) await(ctx context.Context, offset int64) (size int64, err error) {
	for {
		l.mu.Lock()
		size, finished, changed := l.size, l.finished, l.changed
		l.mu.Unlock()
		if size > offset || finished {
			return size, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

func (l *localCopy) read(ctx context.Context, send func(piece []byte) error) error {
	size, err := l.await(ctx, 0) // There is no file before the first piece.
	if err != nil {
		return err
	}
	file, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	for offset := int64(0); offset < size && err == nil; size, err = l.await(ctx, offset) {
		piece := make([]byte, min(size-offset, pieceSize))
		if _, err := io.ReadFull(file, piece); err != nil {
			return err
		}
		if err := send(piece); err != nil {
			return err
		}
		offset += int64(len(piece))
	}
	return err
}
