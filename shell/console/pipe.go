package console

import (
	"os"
	"sync"
	"syscall"
)

// Pipe passes on what is written to a file. Its owner can empty it at any moment, and so keep that text in order with
// its own output.
type Pipe struct {
	reader  *os.File // It is kept so that the collector does not close it.
	raw     syscall.RawConn
	buffer  []byte
	receive func([]byte)
}

// NewPipe returns a pipe and the file that writes to it. Text is given to receive as it comes, with lock held.
func NewPipe(lock sync.Locker, receive func([]byte)) (*Pipe, *os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	raw, err := reader.SyscallConn()
	if err != nil {
		return nil, nil, err
	}
	// No pipe holds more than the buffer, so one read takes all that is there.
	p := &Pipe{reader: reader, raw: raw, buffer: make([]byte, 16*max(os.Getpagesize(), 4096)), receive: receive}
	go p.pump(lock)
	return p, writer, nil
}

// pump runs until the pipe's other end is closed.
func (p *Pipe) pump(lock sync.Locker) {
	_ = p.raw.Read(func(uintptr) (closed bool) {
		for {
			lock.Lock()
			n := p.Drain()
			lock.Unlock()
			if n <= 0 {
				return n == 0
			}
		}
	})
}

// Drain passes on what the pipe holds, without waiting. The caller must hold the lock.
// It returns how many bytes that was: 0 at the end, and -1 if there are none yet.
func (p *Pipe) Drain() (n int) {
	_ = p.raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), p.buffer) })
	if n > 0 {
		p.receive(p.buffer[:n])
	}
	return n
}
